"""Data for the page's script, within a size and safe inside a script element."""

import gzip
import json
from base64 import b64encode

from article_md.archive.rows import Row


def packed(rows: list[Row], room: int) -> str:
    """JSON by column if that fits in `room` bytes. Else it is gzipped, and loses its last rows.

    Rows are ordered by path, so that like ones compress together.
    """

    def as_json(kept: list[Row]) -> str:
        kept = sorted(kept, key=lambda row: row["path"])
        return _json({name: [row[name] for row in kept] for name in (kept[0] if kept else ())})

    text = as_json(rows)
    if len(text.encode()) <= room:
        return text
    text = _gzipped(text)
    while len(text) > room and rows:
        rows = rows[: int(len(rows) * 0.95 * room / len(text))]
        text = _gzipped(as_json(rows))
    return text


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def _gzipped(text: str) -> str:
    return b64encode(gzip.compress(text.encode(), compresslevel=3, mtime=0)).decode()
