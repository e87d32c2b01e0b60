"""The writes that need no conversion: a new id or verdict, and a kept version that comes back."""

from functools import partial

from article_md import storage
from article_md.archive import input_state, versions
from article_md.archive.documents import read_document
from article_md.archive.lock import check_held
from article_md.archive.outcomes import former_id, past_document, remember
from article_md.archive.protection import digest_of, state_of, with_our_line_ends
from article_md.archive.rows import Row
from article_md.document.layout import lay_out
from article_md.document.restamping import restamped
from article_md.engine.columns import METADATA_COLUMNS
from article_md.model.document import Content
from article_md.model.errors import ArticleError
from article_md.model.metadata import Metadata
from article_md.run.state import Run


class Rewriter:
    """Changes documents without converting them.

    Old and new digests are logged first, for a kill.
    """

    def __init__(self, run: Run) -> None:
        self._run = run
        self._row = run.report.row
        self._catalog = run.catalog

    def change(self, changes: list[tuple[Row, Row]]) -> None:
        """Give each input these columns, and its document the id and the verdict among them."""
        past, writes, changed = [], [], []
        for known, columns in changes:
            after = known | columns
            if after["article_id"] != known["article_id"] and not known["withdrawn"]:
                past.append(former_id(known, self._row))
            if (content := self._restamped(known, after)) is not None:
                after |= self._of_content(after, content)
                past += (past_document(each, "replaced", self._row) for each in (known, after))
                writes.append((after, content))
            changed.append(input_state.changed(known, after, self._row))
        remember(self._catalog, past)
        for after, content in writes:
            self._write(after, content)
        self._catalog.apply(self._catalog.inputs, changed)

    def revive(self, known: Row, version: Row) -> Row | None:
        """Make a kept version an input's document. None if something else stands in its way."""
        catalog, naming = self._catalog, self._run.entries.naming
        # Not the version's own name, since another input may have given the same text.
        name = known["output_name"] or naming.output_name(known["input_name"])
        standing = read_document(catalog.address_of(name))
        earlier = catalog.earlier_digests([name]).get(name, ())
        state = (
            "edited" if standing is None else state_of(standing, known["output_sha256"], earlier)
        )
        if state in ("edited", "unknown"):
            return None
        content = with_our_line_ends(version["markdown"].encode())
        after = input_state.with_version(known, version, catalog.address_of(name))
        after |= {"output_name": name} | self._of_content(after, content)
        if standing and state == "current":
            versions.keep(catalog, [versions.version_from(known, standing, "held_back")], self._row)
        own = (each for each in (known, after) if each["output_sha256"])
        remember(catalog, [past_document(each, "replaced", self._row) for each in own])
        self._write(after, content)
        catalog.apply(catalog.inputs, [after := input_state.changed(known, after, self._row)])
        return after

    def _restamped(self, known: Row, after: Row) -> bytes | None:
        """The document with its new id and verdict. None if it is edited, or does not show them."""
        options, (old, new) = self._run.parameters.options, map(_content_of, (known, after))
        if old == new or options.template in ("standard", "english") or not known["title"]:
            return None
        layout = partial(lay_out, options.template, options.options.front_matter)
        content = read_document(self._catalog.address_of(known["output_name"])) or b""
        text = with_our_line_ends(content).decode(errors="replace")
        try:
            original = restamped(text, layout, new, old)  # a killed run may have got this far
            if digest_of(original.encode()) != known["output_sha256"]:
                return None
            stamped = restamped(original, layout, old, new)
        except ArticleError:
            return None
        return stamped.encode() if stamped != original else None

    def _of_content(self, known: Row, content: bytes) -> Row:
        start = known["body_start"]
        if start is not None and known["output_bytes"]:  # what changes is mostly above the body
            start += len(content) - known["output_bytes"]
        sizes = {"output_bytes": len(content), "body_start": start}
        return sizes | {"output_sha256": digest_of(content), "output_fingerprint": None}

    def _write(self, known: Row, content: bytes) -> None:
        if claim := self._run.archive.claim:
            check_held(claim)
            address = self._catalog.address_of(known["output_name"])
            with storage.trying_to(f"write {address}"):
                storage.at(address).write(address, content, self._run.archive.output_dir)


def _content_of(after: Row) -> Content:
    known = {name: after[name] for name in (*METADATA_COLUMNS, "publish_date")}
    required: Row = {"title": "", "original_url": ""}
    metadata = Metadata(**required | {name: v for name, v in known.items() if v is not None})
    fields = dict(after["fields"] or ())
    return Content(metadata, "", after["article_id"], after["crawled_at"], fields, after["verdict"])
