"""Warnings about files in the output folder that should not be there."""

from contextlib import suppress
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from article_md import storage
from article_md.archive.rows import RunRow, storable
from article_md.archive.twins import forget_twins
from article_md.run.start import Run

_FILES_NAMED = 5
_FILES_AT_ONCE = 50_000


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
    # Hashes, since a million paths would take 100 MB.
    parts = (
        part["output_path"].drop_null() for part in run.archive.catalog.shards(["output_path"])
    )
    known = pa.array((hash(path) for part in parts for path in part.to_pylist()), pa.int64())
    with suppress(OSError):
        files = storage.at(folder).walk(folder, unreadable=[])
        paths = (storable(path) for path in files if path.endswith(".md"))
        while found := list(islice(paths, _FILES_AT_ONCE)):
            hashes = pa.array(map(hash, found), pa.int64())
            is_known = pc.is_in(hashes, known.filter(pc.is_in(known, hashes)))
            unknown = pc.indices_nonzero(pc.invert(is_known))
            count += len(unknown)
            named += (found[at] for at in unknown[: _FILES_NAMED - len(named)].to_pylist())
    if not count:
        return None
    more = f" and {count - len(named):,} more" if count > len(named) else ""
    return (
        "the catalog does not know these files, so no run will update, export or delete them: "
        f"{', '.join(named)}{more}"
    )
