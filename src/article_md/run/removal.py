"""The step that deletes: takedowns, `--prune` and `--newest-per-url`. A stopped run skips it."""

from dataclasses import asdict

import pyarrow as pa
import pyarrow.compute as pc

from article_md import storage
from article_md.archive import entry
from article_md.archive.entry import HAS_DOCUMENT, IDENTITY, IS_LIVE
from article_md.archive.history import is_partial
from article_md.archive.rows import from_storable
from article_md.archive.schema import joined_column
from article_md.archive.twins import forget_twins
from article_md.run.audit import unknown_documents
from article_md.run.crawls import SHARED_ADDRESS, compare_crawls
from article_md.run.gone import Gone, find_gone
from article_md.run.plan import Plan
from article_md.run.remover import Remover
from article_md.run.report import RunReport
from article_md.run.rules import RuleColumns, follow_approvals, follow_copies, unused_tables
from article_md.run.start import Run


def remove_documents(run: Run, plan: Plan, report: RunReport) -> str:
    """Returns why the run has failed, if its manifest or its inputs are not to be trusted."""
    return report.stop.shielding(
        lambda: "" if report.stop.requested else _remove(run, plan, report)
    )


def _remove(run: Run, plan: Plan, report: RunReport) -> str:
    parameters, remover = run.parameters, Remover(run, report)
    is_whole = not is_partial(asdict(parameters))
    report.watcher.step("Looking for documents to delete")
    if parameters.options.rules:
        _take_down(run, remover)
    remover.remove_renamed(plan.renamed)
    if fault := _too_few_entries(run):
        return fault
    if is_whole:
        _follow_moved_inputs(run, plan, report)
        fault = _prune(run, plan, remover, report)
    if parameters.newest_per_url and len(run.selected) and (parameters.dry_run or not fault):
        _keep_newest(run, remover, report)
    _follow_second_root(run, report)
    if is_whole and len(run.selected) and not fault:
        _follow_other_documents(run, remover)
        report.warn(unknown_documents(run.archive))
        report.has_swept_output = True
        if rules := parameters.options.rules:
            follow_approvals(rules, run.archive.catalog, report.row)
            report.warn(unused_tables(rules, run.archive.catalog))
    if remover.kept:
        report.warn(
            f"{len(remover.kept):,} of the documents to delete were kept, because they were edited "
            f"or cannot be read, such as {remover.kept[0]}. A kept one leaves the export"
        )
    return fault


def _take_down(run: Run, remover: Remover) -> None:
    """Apply `exclude` to every input that the catalog knows, whether or not the run lists it."""
    follow_copies(run.parameters.options.rules, run.archive.catalog)  # some may be new
    catalog, rules = run.archive.catalog, RuleColumns(run.parameters.options.rules)
    tells_of_it = HAS_DOCUMENT | pc.field("original_url").is_valid()
    parts = map(rules.added_to, catalog.shards(["input_name", *IDENTITY], tells_of_it))
    names = joined_column((part.filter(part["is_excluded"]) for part in parts), "input_name")
    remover.remove(names, "excluded")
    for entries in catalog.each(names):
        catalog.put(entry.taken_down(each) for each in entries if not each["output_sha256"])


def _too_few_entries(run: Run) -> str:
    """The manifest counts whole, however few of its entries the run takes."""
    found, wanted = len(run.entries), run.parameters.min_files or 0
    if found >= wanted or run.parameters.pasted_paths:
        return ""
    return (
        f"The manifest has too few entries: {found:,}, where --min-files is {wanted:,}. "
        "Check that the crawler is running."
    )


def _follow_moved_inputs(run: Run, plan: Plan, report: RunReport) -> None:
    """A root has moved here if this run found most of its inputs here, byte for byte."""
    catalog, root = run.archive.catalog, report.row["input_root"]
    for old, found in report.parts.found_from.most_common(1):
        if 2 * found > plan.documents_by_root[old]:
            report.row["moved_from"] = old
            report.save_row()
            catalog.move_inputs(old, root)


def _follow_second_root(run: Run, report: RunReport) -> None:
    root, own_root = report.row["input_root"], run.archive.catalog.head.input_root
    copies = forget_twins(run.archive.catalog, report.row)
    if copies and root != own_root:
        report.warn(
            f"the input root {root} is not this archive's, {own_root}, so {copies:,} of the inputs "
            "have a second document under another name. Give --input-root"
        )


def _prune(run: Run, plan: Plan, remover: Remover, report: RunReport) -> str:
    """Note the inputs that are gone, and with --prune delete their documents."""
    parameters = run.parameters
    if not len(run.entries) and not parameters.prune:
        return ""
    gone = find_gone(run, plan, report.stop)
    for folder, inputs in gone.out_of_reach.most_common(3):
        report.warn(
            f"{inputs:,} of the inputs are out of reach, because {folder} is not the folder that "
            "held them. Mount its disk, or if they are gone for good, delete that folder"
        )
    fault = _past_the_rate(run, plan, gone) if parameters.prune else ""
    if report.stop.requested or (fault and not parameters.dry_run):
        return fault
    if parameters.prune:
        remover.remove(gone.names, "input_gone")
    if len(run.entries):
        is_listed = pc.is_in(gone.names, run.entries.names.take(plan.absent))
        remover.mark_gone(gone.names.filter(pc.invert(is_listed)))
    return fault


def _past_the_rate(run: Run, plan: Plan, gone: Gone) -> str:
    """Why these inputs' documents must not be pruned, if they must not."""
    going, columns = 0, ["output_path", "output_sha256", "withdrawn"]
    for _, entries in run.archive.catalog.matches(gone.names, columns):
        paths = map(from_storable, entries.filter(IS_LIVE)["output_path"].to_pylist())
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


def _keep_newest(run: Run, remover: Remover, report: RunReport) -> None:
    catalog = run.archive.catalog
    crawls = compare_crawls(catalog, run.parameters.dry_run)
    report.parts.set_warning(SHARED_ADDRESS, crawls.shares_address)
    for entries in catalog.each(pa.array(crawls.shares_address, pa.string())):
        for each in entries:
            applies = crawls.shares_address[each["input_name"]]
            warnings = entry.with_warning(each["warnings"], SHARED_ADDRESS, applies)
            catalog.put([entry.changed(each, {"warnings": warnings}, report.row)])
    # One that was kept for its edit goes as soon as that is given up.
    has_lost = pc.field("input_name").isin(pa.array(crawls.winners, pa.string()))
    has_lost |= HAS_DOCUMENT & pc.field("superseded_by").is_valid()
    remover.remove(catalog.names(has_lost), "superseded", crawls.winners)


def _follow_other_documents(run: Run, remover: Remover) -> None:
    """Note edits and deletions of the documents that no worker sees: of failing or gone inputs."""
    is_unattended = HAS_DOCUMENT & (pc.field("status") != "converted")
    columns = ["input_name", "output_path", "output_fingerprint"]
    changed = []
    for known in run.archive.catalog.shards(columns, is_unattended):
        paths = list(map(from_storable, known["output_path"].to_pylist()))
        now = pa.array(storage.fingerprints(paths), pa.int64())
        is_same = (pc.field("output_fingerprint") == pc.field("now")) & (
            pc.field("now") != storage.UNKNOWN
        )
        changed.append(known.append_column("now", now).filter(~pc.coalesce(is_same, False)))
    remover.follow(joined_column(changed, "input_name"))
