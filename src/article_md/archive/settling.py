"""Settling pending files: finding out which of their documents were written."""

from collections.abc import Iterable
from contextlib import suppress
from typing import cast

from article_md import storage
from article_md.archive import input_state, outcomes, pending
from article_md.archive.catalog import Catalog
from article_md.archive.documents import read_document
from article_md.archive.protection import digest_of
from article_md.archive.rows import Row, RunRow, storable


def settle(catalog: Catalog, log_listing: Iterable[str], run: RunRow) -> None:
    """Record what only pending files say, and then delete them, if the store may be changed."""
    store, own = catalog.store, f"{catalog.log.folder}/"
    found = [f"{store.folder}/{name}" for name in log_listing if name.startswith(own)]
    if not storage.is_remote(store.folder):
        found += storage.fingerprints_below(catalog.address_of(pending.AMONG_DOCUMENTS))
    addresses = [address for address in found if address.endswith(pending.ENDING)]
    candidates = outcomes.Candidates(catalog)
    for file in filter(None, map(pending.read, addresses)):
        # The feed may have an edit that is undone by now, so it gets the document again.
        exported = catalog.inputs.get(file.exported).values()
        catalog.apply(
            catalog.inputs, [input_state.to_export_again(known, run) for known in exported]
        )
        if file.sequence > catalog.head.sequence:  # a run that ended has settled its own
            _settle_rows(catalog, candidates, cast(list[Row], file.rows), run)
    discard(catalog, addresses)


def settle_lost_workers(catalog: Catalog, run: RunRow) -> None:
    """Settle the pending files that this run's own workers have left."""
    settle(catalog, catalog.store.listing(catalog.log.folder), run)


def discard(catalog: Catalog, addresses: list[str]) -> None:
    """Delete pending files whose rows are recorded. One that stays does no harm."""
    for root in (catalog.store.folder, catalog.address_of("").rstrip("/")):
        inside = [address for address in addresses if address.startswith(f"{root}/")]
        if inside and catalog.store.is_durable:
            with suppress(OSError):
                storage.at(root).delete_together(inside, root)


def _settle_rows(
    catalog: Catalog, candidates: outcomes.Candidates, rows: list[Row], run: RunRow
) -> None:
    inputs = catalog.inputs.get(row["input_name"] for row in rows)
    written, uncertain = [], []
    for row in rows:
        known, address = inputs.get(row["input_name"]), catalog.address_of(row["output_name"])
        content = read_document(address) or b""
        if content == row.get("to_keep"):  # it was not replaced, or has been restored
            del row["to_keep"]
        is_known = known and all(known[n] == row[n] for n in ("output_name", "output_sha256"))
        if _stands(row, content) and (not is_known or row.get("change") == "restored"):
            row["output_path"] = storable(address)  # the folder may have moved since
            written.append(outcomes.Outcome(row, known, input_state.after_row(known, row, run)))
        else:
            uncertain.append((row, known))
    candidates.mark(written)
    outcomes.record(catalog, written, run)
    outcomes.keep_versions(catalog, uncertain, run)
    # A backup may yet bring back a document that was written and then lost.
    past = {r["key"]: r for r in (outcomes.past_document(r, "replaced", run) for r, _ in uncertain)}
    known_keys = catalog.past.get(past)
    catalog.apply(catalog.past, [row for key, row in past.items() if key not in known_keys])


def _stands(row: Row, content: bytes) -> bool:
    """Whether the row's document was written. Under a new name it may have been edited since."""
    if digest_of(content) == row["output_sha256"]:
        return True
    signs = (row[name].encode() for name in ("title", "original_url") if name in row)
    return bool(row.get("added")) and any(sign in content for sign in signs)
