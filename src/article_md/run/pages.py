"""What the archive knows of each page whose crawls must be compared again."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from operator import itemgetter

import pyarrow as pa
import pyarrow.compute as pc

from article_md import storage
from article_md.archive import versions
from article_md.archive.catalog import Catalog
from article_md.archive.crawls import Crawl, as_decided, as_one, crawl_of
from article_md.archive.documents import read_document
from article_md.archive.input_state import HAS_DOCUMENT, IS_LIVE
from article_md.archive.protection import body_in, state_of
from article_md.archive.rows import DELETIONS, Row
from article_md.archive.schema import has_warning, joined_column, repeated_in, rows_of
from article_md.archive.signature import is_opening, signature_of
from article_md.model.codes import FROM_OTHER_CRAWLS
from article_md.model.rules import SiteRules, rules_of

_PAGES_AT_ONCE = 5_000
_TAKES_PART = (
    IS_LIVE | pc.coalesce(pc.field("is_candidate"), False) | pc.field("superseded_by").is_valid()
)


class Page:
    """The crawls that compete: inputs with a document, superseded ones, and kept versions."""

    def __init__(
        self, catalog: Catalog, inputs: list[Row], notes: list[Row], rules: SiteRules | None
    ) -> None:
        self.inputs = inputs
        self.rules = rules_of(rules, inputs[0])
        self.documents = [known for known in inputs if known["output_sha256"]]
        self._catalog = catalog
        self._notes = {note["version"]: note for note in notes}
        self._kept: dict[str, Row | None] = {}

    def crawls(self) -> list[Crawl]:
        """One for each version that could be live, because it has a document or is kept."""
        by_version = defaultdict[str, list[Crawl]](list)
        for known in self.documents:
            by_version[known["version"]].append(crawl_of(known))
        for version, note in self._notes.items():
            by_version[version].append(
                crawl_of(note)._replace(is_comparable=self._may_come_back(note))
            )
        for known in self.inputs:
            if known["version"] in by_version and not known["output_sha256"]:
                by_version[known["version"]].append(crawl_of(known))
        return [as_decided(as_one(crawls), self.rules) for crawls in by_version.values()]

    def holders(self) -> list[Row]:
        """The inputs that have a document, and those that lost theirs by being dismissed."""
        return [
            e for e in self.inputs if e["output_sha256"] or e["superseded_by"] == e["input_path"]
        ]

    def _may_come_back(self, note: Row) -> bool:
        """Whether a kept version may become live.

        One that other options made needs an editor's word.
        """
        if any(known["basis"] == note["basis"] for known in self.documents):
            return True
        crawl = itemgetter("input_name", "last_crawled_at")
        if crawl(note) in map(crawl, self.documents):  # it has since been made again
            return False
        has_gap = any(known["version"] in self.rules.dismissed for known in self.documents)
        return has_gap or not self.documents or self.rules.chooses(note["version"])

    def kept(self, version: str) -> Row | None:
        """Its row of `versions`. If that is lost, the version no longer competes."""
        if version not in self._kept:
            note = self._notes.get(version)
            self._kept[version] = note and versions.load(self._catalog, note)
        if not self._kept[version]:
            self.give_up(version)
        return self._kept[version]

    def replace(self, known: Row, revived: Row) -> None:
        """Note that an input has taken a kept version for its document."""
        self.inputs = [revived if each is known else each for each in self.inputs]
        self.documents = [each for each in self.inputs if each["output_sha256"]]
        if known["output_sha256"]:  # which is kept in its turn
            self._notes |= versions.notes_of(self._catalog, [known])

    def give_up(self, version: str) -> None:
        self._notes.pop(version, None)

    def is_opening(self, later: Crawl, live: Crawl) -> bool:
        """Whether the later text is only the start of the live one.

        An unreadable one counts as that.
        """
        short, whole = self._body(later.version), self._body(live.version)
        return not short or not whole or is_opening(short, whole)

    def _body(self, version: str) -> str:
        for known in self.documents:
            if known["version"] == version:
                return body_of(self._catalog, known)
        with suppress(KeyError):
            row = self.kept(version) or {}
            return body_in(row["markdown"].encode(), row["body_start"], row["body_bytes"])
        return ""


def changed_pages(catalog: Catalog, since: int | None) -> pa.ChunkedArray:
    """The ids of the pages that have changed after a run, or of all. Some may stand twice."""
    if since is None:
        return catalog.inputs.where(HAS_DOCUMENT, ["page_id"])[0]
    changed = catalog.inputs.where(pc.field("changed_sequence") > since, ["page_id"])[0]
    return pa.chunked_array([*changed.chunks, *pages_that_lost(catalog, since).chunks], pa.string())


def pages_that_lost(catalog: Catalog, since: int) -> pa.ChunkedArray:
    """The ids of the pages that have lost a document, other than to another crawl."""
    reasons = [reason for reason in DELETIONS if reason != "superseded"]
    is_lost = (pc.field("sequence") > since) & pc.field("reason").isin(reasons)
    return catalog.past.where(is_lost, ["page_id"])[0]


def contested(
    catalog: Catalog, page_ids: pa.ChunkedArray, by_url: bool, rules: SiteRules | None
) -> Iterator[list[Page]]:
    """Those of the pages that have anything to decide, and any newly decided, some at a time.

    Without `by_url`, each input competes only with its own earlier crawls.
    """
    rivalled = [_with_rivals(catalog, page_ids, by_url)] if len(page_ids) else []
    decisions = rules.decisions() if rules else {}
    decided = [page_id for page_id, _ in decisions.items() ^ catalog.head.decisions.items()]
    page_ids = pa.chunked_array([*rivalled, pa.array(sorted(decided), pa.string())]).unique()
    scope = ["page_id"] if by_url else ["page_id", "input_name"]
    key, order = itemgetter(*scope), [(name, "ascending") for name in scope]
    for start in range(0, len(page_ids), _PAGES_AT_ONCE):
        is_wanted = pc.field("page_id").isin(page_ids.slice(start, _PAGES_AT_ONCE))
        inputs = catalog.inputs.whole_rows(is_wanted & _TAKES_PART)
        rows = _on_disk(catalog, rows_of(inputs.sort_by(order)), by_url)
        noted = rows_of(catalog.past.whole_rows(is_wanted & versions.IS_KEPT_CRAWL).sort_by(order))
        notes = {name: list(own) for name, own in groupby(noted, key)}
        pages = groupby(rows, key)
        yield [Page(catalog, list(own), notes.get(name, []), rules) for name, own in pages]


def _with_rivals(catalog: Catalog, page_ids: pa.ChunkedArray, by_url: bool) -> pa.Array:
    """The pages that have a second crawl, or that still bear the marks of one."""
    found, own = [catalog.past.where(versions.IS_KEPT_CRAWL, ["page_id"])[0]], []
    for shard in catalog.inputs.scan(["page_id", "warnings", "is_candidate"], _TAKES_PART):
        own += [shard.select(["page_id"])] if by_url else []
        is_marked = pc.or_(
            has_warning(shard, FROM_OTHER_CRAWLS), shard["is_candidate"].fill_null(False)
        )
        found.append(shard["page_id"].filter(is_marked))
    if by_url:
        found.append(pa.chunked_array([repeated_in(joined_column(own, "page_id"))]))
    rivalled = pa.chunked_array([chunk for each in found for chunk in each.chunks], pa.string())
    return page_ids.filter(pc.is_in(page_ids, rivalled)).unique().drop_null()


def _on_disk(catalog: Catalog, inputs: list[Row], by_url: bool) -> list[Row]:
    """The inputs, less those whose document is missing or empty. A dry run has written none."""
    documents = [known for known in inputs if known["output_sha256"] and catalog.store.is_durable]
    found = storage.fingerprints([catalog.address_of(e["output_name"]) for e in documents])
    lacking, signed = set(), []
    for known, fingerprint in zip(documents, found, strict=True):
        is_as_seen = (
            fingerprint == known["output_fingerprint"] not in (storage.ABSENT, storage.UNKNOWN)
        )
        needs_signature = by_url and not known["text_signature"]  # it was made without the flag
        if is_as_seen and not needs_signature:
            continue
        if not (body := body_of(catalog, known)).strip():
            lacking.add(known["input_name"])
        elif needs_signature:
            known["text_signature"] = signature_of(body)
            signed.append(known)
    catalog.apply(catalog.inputs, signed)
    return [known for known in inputs if known["input_name"] not in lacking]


def body_of(catalog: Catalog, known: Row) -> str:
    content = read_document(catalog.address_of(known["output_name"])) or b""
    is_ours = state_of(content, known["output_sha256"]) == "current"
    return body_in(content, known["body_start"] if is_ours else None, known["body_bytes"])
