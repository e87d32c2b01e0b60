"""A takedown: which inputs it reaches, and clearing their articles from the report folder."""

from collections.abc import Callable
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc

from article_md import storage
from article_md.archive import input_state, versions
from article_md.archive.catalog import Catalog
from article_md.archive.input_state import CONTENT, HAS_DOCUMENT, IDENTITY
from article_md.archive.records import catalog_if_free
from article_md.archive.schema import joined_column, with_column
from article_md.archive.store import DamagedFileError, ReportStore, Warn, encoded
from article_md.model.addresses import address_id
from article_md.model.rules import SiteRules
from article_md.run.remover import Removal, Remover
from article_md.run.rules import RuleColumns, follow_copies
from article_md.run.state import Run
from article_md.run.stories import copies_that_stay, stories_of

_TELLS_OF_IT = pc.field("original_url").is_valid()

Choose = Callable[[pa.Table], pa.Array]


def take_down(run: Run, rules: SiteRules, remover: Remover) -> None:
    """Apply `exclude` to every input that the catalog knows, whether or not the run lists it."""
    catalog, head = run.catalog, run.catalog.head
    follow_copies(rules, catalog)  # some may be new
    if not (takedowns := sorted(rules.takedowns())):
        return
    names = _names_of(catalog, _chooser(rules), HAS_DOCUMENT | _TELLS_OF_IT)
    if len(names) and head.cleared:  # first, so that a kill does not forget the clearing
        head.cleared = []
        catalog.commit()
    stories = stories_of(catalog, names)
    remover.remove(Removal(names, "excluded"))
    run.report.warn(copies_that_stay(catalog, stories))
    for inputs in catalog.inputs.each(names):
        bare = (each for each in inputs if not each["output_sha256"] and each["original_url"])
        catalog.apply(catalog.inputs, list(map(input_state.taken_down, bare)))
    if head.cleared != takedowns and run.archive.claim and not run.stop.requested:
        # Rows of an earlier format may lack the ids by which the rules found these inputs.
        found, shards = _chooser(rules), filter(len, catalog.inputs.scan(IDENTITY))
        ids = joined_column((shard.filter(found(shard)) for shard in shards), "address_id")
        if _clear_report_folder(run, _chooser(rules, ids.combine_chunks().drop_null())):
            head.cleared = takedowns
        catalog.commit(erases_history=True)


def _chooser(rules: SiteRules, address_ids: pa.Array | None = None) -> Choose:
    """A function that marks the rows, of any table, which tell of an excluded article."""
    columns, id_of = RuleColumns(rules), cache(address_id)

    def choose(rows: pa.Table) -> pa.Array:
        ids = rows["address_id"]
        if rows["page_id"].null_count and "original_url" in rows.column_names:
            # A row of an earlier format has no id, or one that was made in another way.
            addresses = rows["original_url"].filter(rows["page_id"].is_null()).unique().drop_null()
            made = pa.array(map(id_of, addresses.to_pylist()), pa.string())
            ids = pc.coalesce(made.take(pc.index_in(rows["original_url"], addresses)), ids)
        is_excluded = columns.added_to(with_column(rows, "address_id", ids))["is_excluded"]
        if address_ids is not None:
            is_excluded = pc.or_(is_excluded, pc.is_in(ids, address_ids))
        return is_excluded.combine_chunks()

    return choose


def _names_of(catalog: Catalog, choose: Choose, condition: pc.Expression) -> pa.ChunkedArray:
    shards = filter(len, catalog.inputs.scan(["input_name", *IDENTITY], condition))
    return joined_column((shard.filter(choose(shard)) for shard in shards), "input_name")


def _clear_report_folder(run: Run, choose: Choose) -> bool:
    """Clear the articles from every record. False if another archive's run is in the way."""
    store, warn = run.catalog.store, run.report.warn
    for folder in (store.folder, run.archive.output_dir):
        storage.clear_abandoned(folder)  # a killed run's temporary file may hold the text
    versions.erase(store, store.names("versions"), choose, warn)
    for name in run.stop.until_requested(store.names("files")):
        _clear_report(store, name, choose, warn)
    is_done = not run.stop.requested
    for log in run.archive.records.logs(but_for=run.catalog.archive_id):
        with catalog_if_free(store.folder, log.archive_id, warn) as other:
            if other:
                _clear_other_archive(other, choose, warn)
            else:
                is_done = False
                warn(f"a run has {log.head.output_dir}, so the next one clears its records")
    return is_done


def _clear_report(store: ReportStore, name: str, choose: Choose, warn: Warn) -> None:
    try:
        file = store.load(name)
        told = file.read("files", [*IDENTITY, "original_url"]).filter(_TELLS_OF_IT)
        if len(told) and choose(told).true_count:
            rows = file.read("files")
            store.save(name, encoded(_without_content(rows, choose(rows))))
    except DamagedFileError as damage:
        warn(f"{damage}, and may tell of an article that was taken down. Delete the file")


def _clear_other_archive(catalog: Catalog, choose: Choose, warn: Warn) -> None:
    """Clear the articles from another archive's catalog.

    Its documents wait for its own next run.
    """
    documents = 0
    for inputs in catalog.inputs.tables(_names_of(catalog, choose, _TELLS_OF_IT)):
        documents += len(inputs.filter(HAS_DOCUMENT))
        inputs = with_column(inputs, "converter_version", pa.nulls(len(inputs), pa.string()))
        catalog.apply(catalog.inputs, _without_content(inputs, pa.repeat(True, len(inputs))))
    catalog.commit(erases_history=True)
    if documents:
        warn(
            f"{catalog.head.output_dir} shares the report folder, and still has {documents:,} of "
            "the excluded documents. Run there with the same rules"
        )


def _without_content(rows: pa.Table, is_chosen: pa.Array) -> pa.Table:
    others = pc.if_else(is_chosen, None, pa.arange(0, len(rows)))
    for name in set(CONTENT).intersection(rows.column_names):
        rows = with_column(rows, name, rows[name].take(others))
    return rows
