"""Warnings about files in the output folder that should not be there."""

from contextlib import suppress
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from article_md import storage
from article_md.archive.entry import HAS_DOCUMENT
from article_md.archive.rows import RunRow, storable
from article_md.archive.twins import forget_twins
from article_md.run.start import Run

_FILES_NAMED = 5
_FILES_AT_ONCE = 200_000


def second_copies(run: Run, row: RunRow) -> str | None:
    root, own_root = row["input_root"], run.archive.catalog.head.input_root
    copies = forget_twins(run.archive.catalog, row)
    if root == own_root or not copies:
        return None
    return (
        f"the input root {root} is not this archive's, {own_root}, so {copies:,} of the inputs "
        "have a second document under another name. Give --input-root"
    )


def unknown_documents(run: Run) -> str | None:
    """Markdown that the catalog does not know, as after an older one was restored."""
    folder, count, named = run.archive.output_dir, 0, list[str]()
    known = run.archive.catalog.where(HAS_DOCUMENT, ["output_path"], ["output_sha256"])[
        "output_path"
    ]
    with suppress(OSError):
        files = (
            storable(p) for p in storage.at(folder).walk(folder, unreadable=[]) if p.endswith(".md")
        )
        while len(found := pa.array(islice(files, _FILES_AT_ONCE), pa.string())):
            is_known = pc.is_in(found, known.filter(pc.is_in(known, found)))
            unknown = found.filter(pc.invert(is_known))
            count += len(unknown)
            named += unknown[: _FILES_NAMED - len(named)].to_pylist()
    if not count:
        return None
    more = f" and {count - len(named):,} more" if count > len(named) else ""
    return (
        "the catalog does not know these files, so no run will update, export or delete them: "
        f"{', '.join(named)}{more}"
    )
