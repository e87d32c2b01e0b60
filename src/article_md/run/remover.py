"""The one executor of removals. It keeps the version, logs the deletion, and touches the disk."""

import os
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cached_property
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from article_md import storage
from article_md.archive import input_state, versions
from article_md.archive.documents import read_document
from article_md.archive.lock import check_held
from article_md.archive.outcomes import document_key, past_document, remember, version_of_file
from article_md.archive.protection import State, digest_of, state_of
from article_md.archive.rows import DELETIONS, GONE, ON_REQUEST, Row, storable
from article_md.archive.schema import SCHEMAS, rows_of, table_of
from article_md.document.layout import source_in
from article_md.model.addresses import address_id, host_of
from article_md.run.state import Run

_DELETIONS_AT_ONCE = 200


class Removal(NamedTuple):
    """A decision that these inputs lose their documents. `winners` supersede them, by name."""

    names: pa.Array
    reason: str
    winners: Mapping[str, str] = {}


class Look(NamedTuple):
    """A document as it stands, and the catalog's columns that say so."""

    state: State
    content: bytes = b""
    columns: Row = {}  # noqa: RUF012


class Remover:
    """Deletes documents.

    Each deletion is logged first, so that a later run finishes it after a kill.
    """

    def __init__(self, run: Run) -> None:
        self.kept: list[str] = []  # documents that stay because they were edited
        self._run = run
        self._row = run.report.row
        self._catalog = run.catalog

    def remove(self, removal: Removal) -> None:
        for batch in self._catalog.inputs.each(removal.names):
            going, staying = [], []
            for known, look in self._looks_at(batch):
                winner = removal.winners.get(known["input_name"])
                if look.state == "edited" and removal.reason != "excluded":
                    self.kept.append(known["output_path"])
                    edited = input_state.changed(known, look.columns, self._row)
                    after = input_state.after_withdrawal(edited, removal.reason, winner, self._row)
                    staying += [after] if after != known else []
                else:
                    going.append((known, look))
            self._catalog.apply(self._catalog.inputs, staying)
            self._let_go(going, removal)

    def mark_gone(self, names: pa.Array) -> None:
        """Record that these inputs no longer exist. Any document stays as it is."""
        for batch in self._catalog.inputs.each(names):
            news = (known for known in batch if known["status"] != GONE)
            gone = [input_state.changed(known, {"status": GONE}, self._row) for known in news]
            self._catalog.apply(self._catalog.inputs, gone)

    def follow(self, names: pa.Array) -> None:
        """Note which of these documents somebody else has edited or deleted."""
        for batch in self._catalog.inputs.each(names):
            looks = self._looks_at(batch)
            seen = [
                input_state.changed(e, look.columns, self._row) for e, look in looks if look.columns
            ]
            self._catalog.apply(self._catalog.inputs, seen)
            missing = [(known, look) for known, look in looks if look.state == "absent"]
            self._let_go(missing, Removal(names, "missing"))

    def take_down_intruders(self, names: pa.Array) -> None:
        """Delete any excluded article's document that stands at one of these inputs' names."""
        for batch in self._catalog.inputs.each(names):
            found = [(e, look) for e, look in self._looks_at(batch) if look.state != "current"]
            found = [(e, look) for e, look in found if self._is_taken_down(look.content)]
            files = (e | {"output_sha256": digest_of(look.content)} for e, look in found)
            self._delete([past_document(file, "excluded", self._row) for file in files])
            self._let_go([(e, Look("absent")) for e, _ in found], Removal(names, "missing"))

    def delete_again(self, strays: list[str]) -> list[str]:
        """Finish the pending deletions, and delete those of the strays that have come back.

        Returns the names of the files that stay.
        """
        catalog, rules = self._catalog, self._run.parameters.options.rules
        pending = rows_of(catalog.past.whole_rows(pc.field("is_pending")))
        unfinished = {row["output_name"] for row in pending}
        names = sorted({*strays, *unfinished - self._with_documents(unfinished)})
        deletions, earlier = self._last_deletions(names), catalog.earlier_digests(names)
        has_takedowns = bool(rules and rules.takedowns())
        going, staying, kept = [], [], []
        for name in self._run.stop.until_requested(names):
            deletion = deletions.get(name)
            if not deletion and not has_takedowns:
                staying.append(name)
                continue
            look = self._look(name, None, earlier.get(name, ()))
            if deletion and (
                look.state == "earlier" or (look.state == "absent" and name in unfinished)
            ):
                if look.content and deletion["reason"] == "superseded":
                    key = document_key(name, digest_of(look.content))
                    was = catalog.past.get([key])[key]
                    if was["reason"] not in ON_REQUEST and not self._is_taken_down(look.content):
                        version = version_of_file(look.content, "superseded", {}, was)
                        kept.append(version | {"output_name": name})
                going.append(
                    deletion | {"output_sha256": digest_of(look.content)}
                    if look.content
                    else deletion
                )
            elif self._is_taken_down(look.content):
                known = {"output_name": name, "output_sha256": digest_of(look.content)}
                going.append(past_document(known, "excluded", self._row))
            elif look.state != "absent":
                staying.append(name)
        versions.keep(catalog, kept, self._row)
        self._delete(going)
        if not self._run.stop.requested:
            self._finish(pending)
        return staying

    def _let_go(self, going: list[tuple[Row, Look]], removal: Removal) -> None:
        catalog, reason = self._catalog, removal.reason
        if reason == "superseded":
            versions.keep(catalog, self._versions_of(going, removal.winners), self._row)
        elif reason == "input_gone":
            versions.forget(catalog, self._pages_left_empty(going), self._run.report.warn)
        deletions, edits, after = [], [], []
        for known, look in going:
            winner = removal.winners.get(known["input_name"]) or known["superseded_by"]
            own: Row = {"is_pending": reason != "missing"}
            # A crawl that loses in the run that brought it is only reported as superseded.
            is_new = (
                input_state.was_never_live(known) or known["added_sequence"] == catalog.sequence
            )
            own["is_quiet"] = is_new and reason == "superseded"
            own |= {"superseded_by": winner} if reason == "superseded" else {}
            deletions.append(past_document(known, reason, self._row) | own)
            if look.state == "edited" and look.content:  # so that it is known if it comes back
                edit = known | {"output_sha256": digest_of(look.content)}
                edits.append(past_document(edit, reason, self._row))
            after.append(input_state.after_deletion(known, reason, winner, self._row))
        deletions = remember(catalog, [*edits, *deletions])[len(edits) :]
        catalog.apply(catalog.inputs, after)
        self._finish(self._delete(deletions))

    def _versions_of(self, going: list[tuple[Row, Look]], winners: Mapping[str, str]) -> list[Row]:
        own = {known["input_path"] for known, _ in going}  # a dismissed one may be its own winner
        paths = pa.array({winners.get(e["input_name"]) for e, _ in going} - own, pa.string())
        columns = ["input_path", "output_name", "output_sha256", "warnings", "last_crawled_at"]
        found = self._catalog.inputs.where(
            pc.field("input_path").isin(paths), [*columns, *versions.HEADER]
        )
        by_path = {
            # An edited winner does not stand for the crawl that it was made from.
            winner["input_path"]: winner if look.state == "current" else winner | {"version": None}
            for winner, look in self._looks_at(found.to_pylist())
        }
        rivals = [by_path.get(winners.get(known["input_name"]), {}) for known, _ in going]
        return [
            versions.version_from(known, look.content, _why_it_lost(known, winner))
            for (known, look), winner in zip(going, rivals, strict=True)
            if look.state == "current" and not versions.reads_the_same(known, winner)
        ]

    def _pages_left_empty(self, going: list[tuple[Row, Look]]) -> set[str]:
        """The ids of the pages that have no other document."""
        ids = {known["page_id"] for known, _ in going} - {None}
        names = pa.array([known["input_name"] for known, _ in going], pa.string())
        is_other = input_state.HAS_DOCUMENT & ~pc.field("input_name").isin(names)
        is_other &= pc.field("page_id").isin(pa.array(ids, pa.string()))
        return ids.difference(self._catalog.inputs.where(is_other, ["page_id"])[0].to_pylist())

    def _with_documents(self, output_names: set[str]) -> set[str]:
        if not output_names:
            return set()
        is_named = input_state.HAS_DOCUMENT & pc.field("output_name").isin(list(output_names))
        return set(self._catalog.inputs.where(is_named, ["output_name"])[0].to_pylist())

    def _last_deletions(self, output_names: list[str]) -> dict[str, Row]:
        """By name, the row of `past` for its last document, if it was we who deleted that."""
        if not output_names:
            return {}
        is_named = pc.field("output_name").isin(output_names) & pc.field("reason").isin(DELETIONS)
        rows = self._catalog.past.whole_rows(is_named).sort_by("sequence")
        last = {row["output_name"]: row for row in rows_of(rows)}
        return {name: row for name, row in last.items() if row["reason"] != "missing"}

    def _is_taken_down(self, content: bytes) -> bool:
        rules = self._run.parameters.options.rules
        source = source_in(content.decode(errors="replace").replace("\r\n", "\n"))
        if not rules or not source:
            return False
        own = address_id(source)
        return rules.for_article(host_of(source), [self._pages.get(own, own), own]).exclude

    @cached_property
    def _pages(self) -> dict[str, str]:
        """The `page_id` of each excluded copy, such as an AMP page, by its `address_id`."""
        is_copy = pc.field("address_id") != pc.field("page_id")
        is_copy &= pc.field("status") == "excluded"
        ids = self._catalog.inputs.where(is_copy, ["address_id", "page_id"]).to_pydict()
        return dict(zip(*ids.values(), strict=True))

    def _looks_at(self, batch: list[Row]) -> list[tuple[Row, Look]]:
        with_documents = [known for known in batch if known["output_sha256"]]
        earlier = self._catalog.earlier_digests(known["output_name"] for known in with_documents)
        return [
            (known, self._look(known["output_name"], known, earlier.get(known["output_name"], ())))
            for known in self._run.stop.until_requested(with_documents)
        ]

    def _look(self, name: str, known: Row | None, earlier: tuple[str, ...]) -> Look:
        address = self._catalog.address_of(name)
        [fingerprint] = storage.fingerprints([address])  # first, so that a later change shows
        content = b"" if fingerprint == storage.ABSENT else read_document(address)
        if content is None:
            return Look("edited")
        state = state_of(content, known["output_sha256"] if known else None, earlier)
        if state == "absent" or known is None:
            return Look(state, content)
        is_other = state != "current"
        columns = {
            "output_fingerprint": fingerprint,
            "edited_sha256": digest_of(content) if is_other else None,
            "warnings": input_state.with_warning(known["warnings"], "edited_output", is_other),
        }
        return Look("edited" if os.path.islink(address) else state, content, columns)

    def _delete(self, deletions: list[Row]) -> list[Row]:
        """Delete and report some documents. Returns those that are no more."""
        done: list[Row] = []
        try:
            starts = range(0, len(deletions), _DELETIONS_AT_ONCE)
            for start in self._run.stop.until_requested(starts):
                done += self._unlink(deletions[start : start + _DELETIONS_AT_ONCE])
        finally:
            self._report(done)
        return done

    def _unlink(self, deletions: list[Row]) -> list[Row]:
        claim, folder = self._run.archive.claim, self._run.archive.output_dir
        if claim is None or deletions[0]["reason"] == "missing":
            return deletions
        check_held(claim)
        by_address = {self._catalog.address_of(row["output_name"]): row for row in deletions}
        for address, error in storage.at(folder).delete_together(list(by_address), folder).items():
            if not isinstance(error, FileNotFoundError):
                self._run.stop.fail(f"Cannot delete {address}: {storage.reason(error)}.")
                del by_address[address]
        return list(by_address.values())

    def _report(self, deletions: list[Row]) -> None:
        run: Mapping[str, object] = self._row
        own = {name: run[name] for name in ("run_id", "archive_id", "dry_run", "schema_version")}
        own["removed_at"] = datetime.now(UTC)
        rows = [
            row | own | {"output_path": storable(self._catalog.address_of(row["output_name"]))}
            for row in deletions
            if not row.get("is_quiet")
        ]
        self._run.report.parts.add_removals(table_of(rows, SCHEMAS["removals"]))

    def _finish(self, deletions: list[Row]) -> None:
        done = [row | {"is_pending": False} for row in deletions if row["is_pending"]]
        self._catalog.apply(self._catalog.past, done)


def _why_it_lost(loser: Row, winner: Row) -> str:
    times = loser["last_crawled_at"], winner.get("last_crawled_at")
    is_later = None not in times and times[0] > times[1]
    return "held_back" if is_later and loser["version"] != winner["version"] else "superseded"
