"""From one page to its article file's name and content, inside a worker process."""

import json
from contextlib import suppress
from datetime import datetime
from hashlib import sha256
from typing import TYPE_CHECKING, NamedTuple

from article_md import storage
from article_md.extract import saved
from article_md.extract.decoding import as_html, undo_codings
from article_md.extract.found import Bad, BadPageError, Page
from article_md.inputs.split.naming import file_name
from article_md.inputs.split.records import Record
from article_md.model.article import MAX_BYTES
from article_md.model.options import EXTRACTORS

if TYPE_CHECKING:
    from article_md.engine.worker import Worker


class Extracted(NamedTuple):
    place: str
    record: Record
    crawled_at: datetime
    has_address: bool
    errors: dict[str, str]  # by extractor


class AlreadyThere(NamedTuple):
    name: str


Outcome = Extracted | AlreadyThere | Bad


def extract_page(worker: "Worker", page: Page, folder: str) -> None:
    """Extract one page in a worker, and send its outcome."""
    try:
        outcome = _extract(worker, page, folder)
    except BadPageError as error:
        outcome = Bad(page.place, str(error))
    except Exception as error:
        outcome = Bad(page.place, f"Unexpected error: {error!r:.300}")
    worker.send(outcome)


def _extract(worker: "Worker", page: Page, folder: str) -> Outcome:
    with worker.timed("load"):
        html, url, name = _open(page)
    address = f"{folder.rstrip('/')}/{name}"
    with suppress(OSError):  # if the storage is down, the write will say so
        if storage.at(address).modified_times([address]) != [None]:
            return AlreadyThere(name)

    from article_md.extract.extractors import extract  # slow, so only once there is work

    with worker.timed("extract"):
        blocks = extract(html, url)
    article = {"crawled_url": url, "crawled_at": page.crawled_at.isoformat(), **blocks}
    data = json.dumps(article, ensure_ascii=False, indent=2).encode(errors="replace")
    if len(data) > MAX_BYTES:
        raise BadPageError(f"Its article would be larger than {MAX_BYTES >> 20} MiB")
    errors = {str(key): blocks[key]["error"] for key in EXTRACTORS if "error" in blocks[key]}
    return Extracted(page.place, Record(name, data), page.crawled_at, bool(url), errors)


def _open(page: Page) -> tuple[str, str | None, str]:
    """Its HTML, its address, and its file's name, which is known before any extractor runs.

    A WARC's date tells two crawls apart. A file's date does not, since a copy has a new one.
    """
    stated_time = page.crawled_at.isoformat() if page.url else None
    page = page._replace(data=undo_codings(page.data, page.codings))
    if not stated_time:
        page = saved.out_of_container(page)
    html = as_html(page.data, page.content_type)
    if not stated_time:
        html = saved.without_local_copies(html)
    url = page.url or saved.address_in(html)
    key = {"crawled_url": url, "crawled_at": stated_time, "page": sha256(page.data).hexdigest()}
    return html, url, file_name(json.dumps(key).encode(), line=1)
