"""The step that deletes: takedowns, `--prune` and `--newest-per-url`. A stopped run skips it.

The functions here and in `election` decide, and `Remover` acts.
"""

from dataclasses import asdict
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from article_md import storage
from article_md.archive.catalog import Catalog
from article_md.archive.history import is_partial
from article_md.archive.input_state import HAS_DOCUMENT, IS_LIVE, IS_SUPERSEDED
from article_md.archive.places import follow_second_root, move_inputs
from article_md.archive.rows import GONE, from_storable, storable
from article_md.archive.schema import joined_column, release_memory
from article_md.archive.settling import settle_lost_workers
from article_md.model.errors import some_of
from article_md.run.election import elect
from article_md.run.gone import Gone, find_gone
from article_md.run.pages import changed_pages, pages_that_lost
from article_md.run.plan import Plan
from article_md.run.remover import Removal, Remover
from article_md.run.rewriter import Rewriter
from article_md.run.rules import changed_verdicts, unused_tables
from article_md.run.state import Run
from article_md.run.takedown import take_down


def remove_documents(run: Run, plan: Plan) -> str:
    """Apply takedowns, later crawls and --prune. Returns why the run has failed, if it has."""
    return "" if run.stop.requested else run.stop.shielding(partial(_remove, run, plan))


def _remove(run: Run, plan: Plan) -> str:
    parameters, report, remover = run.parameters, run.report, Remover(run)
    is_whole, rules = not is_partial(asdict(parameters)), parameters.options.rules
    report.watcher.step("Looking for documents to delete")
    if report.tally["tried"]:  # a lost worker's rows must not undo what is decided below
        settle_lost_workers(run.catalog, report.row)
    if unknown := remover.delete_again(run.output.strays(run.catalog) if is_whole else []):
        paths = [storable(run.catalog.address_of(name)) for name in unknown]
        report.warn(
            "these files are not the archive's, or were edited and have left it, so no run will "
            f"update or export them: {some_of(paths)}"
        )
    head = run.catalog.head
    takedowns = rules.takedowns() if rules else set()
    checked = head.elected if takedowns.issubset(head.cleared) else None
    if rules:
        take_down(run, rules, remover)
    if takedowns:  # before any other crawl gives way to such a file
        remover.take_down_intruders(_edited_since(run.catalog, checked))
        remover.take_down_intruders(_unattended_changes(run.catalog, report.row["input_root"]))
    _elect(run, remover)
    fault = _too_few_entries(run)
    if is_whole and not fault:
        _follow_moved_inputs(run, plan)
        fault = _prune(run, plan, remover)
    _warn_of_second_root(run)
    if is_whole and len(run.selected) and not fault:
        remover.follow(_unattended_changes(run.catalog, report.row["input_root"]))
        elect(run, remover, pages_that_lost(run.catalog, run.catalog.sequence - 1))
        report.warn(unused_tables(rules, run.catalog) if rules else None)
    if takedowns:  # the inputs that are gone have only now been looked at
        remover.take_down_intruders(_edited_since(run.catalog, checked))
    for changes in changed_verdicts(rules, run.catalog) if rules else ():
        Rewriter(run).change(changes)
    # A run that was forced to do without the flag leaves its crawls to the next that has it.
    is_in_force = parameters.newest_per_url or "newest_per_url" not in head.options
    if is_in_force and not run.stop.requested:
        head.elected = run.catalog.sequence
    if remover.kept:
        report.warn(
            f"{len(set(remover.kept)):,} of the documents to delete were kept, because they were "
            f"edited or cannot be read, such as {remover.kept[0]}. A kept one leaves the export"
        )
    return fault


def _elect(run: Run, remover: Remover) -> None:
    """Compare the crawls of the pages that have changed, or of all if the flag is new."""
    catalog, by_url = run.catalog, run.parameters.newest_per_url
    release_memory()
    is_new = by_url and "newest_per_url" not in catalog.head.options
    elect(run, remover, changed_pages(catalog, None if is_new else catalog.head.elected))
    if by_url:  # one that was kept for its edit goes as soon as that is given up
        has_lost = HAS_DOCUMENT & pc.field("superseded_by").is_valid()
        remover.remove(Removal(catalog.inputs.keys(has_lost), "superseded"))


def _too_few_entries(run: Run) -> str:
    """Why --min-files fails the run, if it does.

    The whole manifest counts, in a partial run too.
    """
    found, wanted = len(run.entries), run.parameters.min_files or 0
    if found >= wanted or run.parameters.pasted_paths:
        return ""
    return (
        f"The manifest has too few entries: {found:,}, where --min-files is {wanted:,}. "
        "Check that the crawler is running."
    )


def _follow_moved_inputs(run: Run, plan: Plan) -> None:
    """Note that an input root has moved here, if most of its inputs are here byte for byte."""
    for old, found in run.recorder.found_from.most_common(1):
        if 2 * found > plan.documents_by_root[old]:
            run.report.row["moved_from"] = old
            move_inputs(run.catalog, old, run.report.row["input_root"])


def _warn_of_second_root(run: Run) -> None:
    root, own_root = run.report.row["input_root"], run.catalog.head.input_root
    if (copies := follow_second_root(run.catalog, run.report.row)) and root != own_root:
        run.report.warn(
            f"the input root {root} is not this archive's, {own_root}, so {copies:,} of the inputs "
            "have a second document under another name. Give --input-root"
        )


def _prune(run: Run, plan: Plan, remover: Remover) -> str:
    """Note the inputs that are gone, and with --prune delete their documents."""
    parameters = run.parameters
    if not len(run.entries) and not parameters.prune:
        return ""
    gone = find_gone(run, plan)
    for folder, inputs in gone.out_of_reach.most_common(3):
        run.report.warn(
            f"{inputs:,} of the inputs are out of reach, because {folder} is not the folder that "
            "held them. Mount its disk, or if they are gone for good, delete that folder"
        )
    going = _without_heirs(run.catalog, gone.names) if parameters.prune else gone.names[:0]
    fault = _past_the_rate(run, plan, gone._replace(names=going)) if parameters.prune else ""
    if run.stop.requested or (fault and not parameters.dry_run):
        return fault
    remover.remove(Removal(going, "input_gone"))
    if len(run.entries):
        is_listed = pc.is_in(gone.names, run.entries.names.take(plan.absent))
        remover.mark_gone(gone.names.filter(pc.invert(is_listed)))
    if len(going):
        _forget_crawls_of_pruned_pages(run.catalog)
    return fault


def _forget_crawls_of_pruned_pages(catalog: Catalog) -> None:
    """Forget the gone, superseded inputs of pages that no longer have any document."""
    gone = catalog.inputs.where(
        ~HAS_DOCUMENT & (pc.field("status") == GONE), ["input_name", "page_id"]
    )
    for shard in catalog.inputs.scan(["page_id"], HAS_DOCUMENT) if len(gone) else ():
        gone = gone.filter(pc.invert(pc.is_in(gone["page_id"], shard[0])))
    for inputs in catalog.inputs.each(gone["input_name"]):
        catalog.apply(catalog.inputs, [each | {"superseded_by": None} for each in inputs])


def _without_heirs(catalog: Catalog, gone: pa.Array) -> pa.Array:
    """The gone inputs, except those whose version another input still gives."""
    if not len(gone):
        return gone
    is_gone, text = pc.field("input_name").isin(gone), ["page_id", "version"]
    heirs = catalog.inputs.where(IS_SUPERSEDED & ~is_gone, text)
    documents = catalog.inputs.where(is_gone & IS_LIVE, ["input_name", *text])
    staying = documents.join(heirs, text, join_type="left semi", use_threads=False)
    return gone.filter(pc.invert(pc.is_in(gone, staying["input_name"])))


def _past_the_rate(run: Run, plan: Plan, gone: Gone) -> str:
    """Why these inputs' documents must not be pruned, if they must not."""
    going, columns = 0, ["output_path", "output_sha256", "withdrawn"]
    for _, inputs in run.catalog.inputs.matches(gone.names, columns):
        paths = map(from_storable, inputs.filter(IS_LIVE)["output_path"].to_pylist())
        going += sum(seen != storage.ABSENT for seen in storage.fingerprints(list(paths)))
    documents, rate = plan.documents_by_root.total(), run.parameters.max_prune_rate
    if not len(run.entries) and (going or gone.out_of_reach) and rate < 1:
        cause = "the manifest is empty"
    elif going > rate * max(documents, going):
        cause = (
            f"the inputs of {going:,} of the {documents:,} documents are gone, "
            f"and the limit is {rate:.1%}"
        )
    else:
        return ""
    opening = "A real run would delete nothing" if run.parameters.dry_run else "Nothing was deleted"
    return f"{opening}: {cause}. Check that the input folder is whole, or raise --max-prune-rate."


def _edited_since(catalog: Catalog, sequence: int | None) -> pa.Array:
    is_edited = pc.field("edited_sha256").is_valid()
    if sequence is not None:
        is_edited &= pc.field("document_sequence") > sequence
    return catalog.inputs.keys(is_edited)


def _unattended_changes(catalog: Catalog, root: str) -> pa.ChunkedArray:
    """The failing or gone inputs whose documents have changed, which no worker has seen."""
    is_elsewhere = pc.field("input_root") != root  # it may be gone, and no listing can tell
    is_unattended = HAS_DOCUMENT & ((pc.field("status") != "converted") | is_elsewhere)
    columns = ["input_name", "output_path", "output_fingerprint"]
    changed = []
    for known in filter(len, catalog.inputs.scan(columns, is_unattended)):
        paths = list(map(from_storable, known["output_path"].to_pylist()))
        now = pa.array(storage.fingerprints(paths), pa.int64())
        is_same = (pc.field("output_fingerprint") == pc.field("now")) & (
            pc.field("now") != storage.UNKNOWN
        )
        changed.append(known.append_column("now", now).filter(~pc.coalesce(is_same, False)))
    return joined_column(changed, "input_name")
