"""Keeping the archive true: inputs that are gone, `--prune`, and `--newest-per-url`.

What goes is decided early, and deleted only at the end of a run that was not stopped.
"""

import pyarrow as pa
import pyarrow.compute as pc

from article_md import storage
from article_md.archive import changes, newest
from article_md.archive.catalog import Catalog, Row
from article_md.archive.removal import digest_of, document_state, is_gone
from article_md.archive.rows import DONE, from_storable
from article_md.run.entries import Entries
from article_md.run.record import Run
from article_md.run.remover import Removal, Remover

_COLUMNS = [
    *("input_name", "input_path", "input_root", "input_sha256"),
    *("status", "output_path", "output_sha256"),
]


class Upkeep:
    def __init__(self, run: Run, entries: Entries, catalog: Catalog) -> None:
        self._run = run
        self._entries = entries
        self._catalog = catalog
        self._unlisted_and_gone: list[Row] = []
        self._to_prune: list[Row] = []
        self._gone_with_no_document: set[str] = set()
        self._refusal = run.fault

    def find_gone(self, listed_and_absent: pa.Array) -> None:
        parameters, entries = self._run.parameters, self._entries
        is_ours = pc.field("input_root") == self._run.row["input_root"]
        is_watched = pc.scalar(True) if parameters.prune else pc.field("status") != changes.GONE
        if not parameters.prune and not entries.is_listing:
            # A short list must not cost a look at the whole archive.
            is_watched &= ~pc.field("status").isin([*DONE, "superseded"])
        documents, chunks = 0, []
        for part in self._catalog.shards(["input_name", "input_root", "status", "output_bytes"]):
            # Of this root alone, or a larger crawl in the same folder would hide that it is empty.
            ours = part.filter(is_ours)
            documents += len(ours["output_bytes"].drop_null())
            chunks += ours.filter(is_watched)["input_name"].chunks
        watched = pa.chunked_array(chunks, pa.string())
        is_doubtful = pc.invert(pc.is_in(watched, entries.names))
        if parameters.prune:
            is_doubtful = pc.or_(is_doubtful, pc.is_in(watched, listed_and_absent))
        doubtful = watched.filter(is_doubtful).combine_chunks()
        listed = set(listed_and_absent.to_pylist())
        for _, rows in self._catalog.matches(doubtful, _COLUMNS):
            for row in self._gone_among(rows.to_pylist()):
                if row["input_name"] not in listed:
                    self._unlisted_and_gone.append(row)
                if not row["output_sha256"]:
                    self._gone_with_no_document.add(row["input_name"])
                elif parameters.prune and not self._is_in_another_crawl(row):
                    self._to_prune.append(row)
        self._check_rate(documents)

    def _gone_among(self, rows: list[Row]) -> list[Row]:
        """A listing says so first, cheaply, and then the storage is asked about each."""
        found = storage.fingerprints([from_storable(row["input_path"]) for row in rows])
        absent = (row for row, seen in zip(rows, found, strict=True) if seen == storage.ABSENT)
        mounts = self._catalog.head.mounts
        going = self._run.stop.until_requested(absent)
        return [row for row in going if is_gone(row["input_path"], mounts)]

    def _is_in_another_crawl(self, row: Row) -> bool:
        """The same file under another of the archive's roots has the same document."""
        roots = (root for root in self._catalog.head.input_roots if root != row["input_root"])
        twins = (from_storable(f"{root}/{row['input_name']}") for root in roots)
        return any(digest_of(twin) == (row["input_sha256"] or "") for twin in twins)

    def _check_rate(self, documents: int) -> None:
        rate, deletable = self._run.parameters.max_prune_rate, 0
        if self._refusal or len(self._to_prune) <= rate * documents:
            return
        for row in self._run.stop.until_requested(self._to_prune):
            deletable += document_state(row["output_path"], row["output_sha256"]) == "ours"
            if deletable / documents > rate:
                self._refusal = (
                    f"Nothing was deleted: the inputs of {len(self._to_prune):,} of the "
                    f"{documents:,} documents are gone, and the limit is {rate:.1%}. Check that "
                    "the input folder is whole, or raise --max-prune-rate."
                )
                return

    def superseded(self) -> list[tuple[Row, Row]]:
        pruned = set() if self._refusal else {row["input_name"] for row in self._to_prune}
        return newest.superseded(self._catalog, pruned | self._gone_with_no_document)

    def finish(self) -> None:
        run = self._run
        if run.stop.requested:
            return
        self._catalog.mark(pa.Table.from_pylist(self._unlisted_and_gone), changes.GONE, run.row)
        if self._refusal:
            run.fault = self._refusal
            return
        remover = Remover(run, self._catalog)
        remover.remove([Removal(row) for row in self._to_prune], "input_gone")
        if run.parameters.newest_per_url:
            losers = [Removal(old, new) for old, new in self.superseded() if old["output_sha256"]]
            remover.remove(losers, "superseded")
        if edited := remover.edited:
            run.warn(
                f"{len(edited):,} of the documents to delete were kept, because they were "
                f"edited or cannot be read, such as {edited[0]}"
            )
