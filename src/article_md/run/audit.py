"""The walk through the output folder at the end of a whole run."""

from contextlib import suppress
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from article_md import storage
from article_md.archive.entry import HAS_DOCUMENT
from article_md.archive.opening import Archive
from article_md.archive.rows import storable
from article_md.model.errors import MOST_NAMED, some_of
from article_md.storage import local

_FILES_AT_ONCE = 50_000


def unknown_documents(archive: Archive) -> str | None:
    """A warning of Markdown that the catalog does not know, as after an older one was restored.

    On disk, the same walk clears the temporary files of writers that died.
    """
    folder, count, named = archive.output_dir, 0, list[str]()
    parts = archive.catalog.shards(["output_path"], HAS_DOCUMENT)
    # Hashes, since a million paths would take 100 MB.
    known = pa.array((hash(path) for part in parts for path in part[0].to_pylist()), pa.int64())
    with suppress(OSError):
        if archive.claim and not storage.is_remote(folder):
            files = local.sweep(folder)
        else:
            files = storage.at(folder).walk(folder, unreadable=[])
        paths = (storable(path) for path in files if path.endswith(".md"))
        while found := list(islice(paths, _FILES_AT_ONCE)):
            hashes = pa.array(map(hash, found), pa.int64())
            is_known = pc.is_in(hashes, known.filter(pc.is_in(known, hashes)))
            unknown = pc.indices_nonzero(pc.invert(is_known))
            count += len(unknown)
            named += (found[at] for at in unknown[: MOST_NAMED - len(named)].to_pylist())
    if not count:
        return None
    return (
        "the catalog does not know these files, so no run will update, export or delete them: "
        + some_of(sorted(named), count)
    )
