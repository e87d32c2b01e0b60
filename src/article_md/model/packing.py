"""Gzipped input: its names, its content and its faults."""

import gzip
import io
import zlib

GZIP_MAGIC = b"\x1f\x8b"
GZIP_ERRORS = (EOFError, gzip.BadGzipFile, zlib.error)
PACKED_ARTICLE = ".json.gz"


def unpacked_name(path: str) -> str:
    """`a.json` for `a.json.gz`, in any letter case. Any other name stays."""
    return path[:-3] if path[-8:].lower() == PACKED_ARTICLE else path


def twin_names(path: str) -> list[str]:
    """What an article's file would be called after it was gzipped, or unpacked."""
    name = unpacked_name(path)
    twins = [name, f"{name}.gz", f"{name}.GZ"] if name.lower().endswith(".json") else []
    return [twin for twin in twins if twin != path]


def unpack(data: bytes, at_most: int) -> bytes:
    with gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
        return file.read(at_most)


def gzip_fault(error: Exception) -> str:
    if isinstance(error, EOFError):
        return "The gzip data is cut short"
    return f"The gzip data is damaged ({error})"
