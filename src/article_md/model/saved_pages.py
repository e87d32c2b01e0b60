"""Recognising saved pages and WARC files, by name or by how they begin."""

import re

WARC_MAGIC = b"WARC/"
PAGE_ENDING = re.compile(r"\.(?:[sx]?html?|mht(?:ml)?|webarchive|warc|wacz)(?:\.gz)?$", re.I)
_OPENING = re.compile(rb"WARC/|(?:\xef\xbb\xbf)?\s*<(?:!doctype|!--|html|head|\?xml)", re.I)


def begins_as_page(data: bytes) -> bool:
    return bool(_OPENING.match(data))
