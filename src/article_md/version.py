"""What identifies this converter in reports."""

from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

_LIBRARIES = (
    *("beautifulsoup4", "comrak", "markdownify", "pyromark", "pyyaml", "selectolax"),
    *("ftfy", "langcodes", "langdetect-rs", "dateparser", "jinja2", "ada-url"),
)
_SHAPING = ("body", "document", "editing", "gfm", "metadata", "model", "stages.py", "stepping.py")
_SUFFIXES = {".py", ".json", ".toml", ".txt", ".csv"}


@cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in ("article-md", *_LIBRARIES, "prefect", "pyarrow")}


@cache
def converter_version() -> str:
    """The release, and a digest of the libraries and the code that shape a document.

    So any change to those makes the next run convert again, with no number to remember.
    """
    versions = library_versions()
    digest = sha256(" ".join(versions[name] for name in _LIBRARIES).encode())
    for path in _shaping_files(Path(__file__).parent):
        digest.update(path.read_bytes().replace(b"\r\n", b"\n"))  # git may change line ends
    return f"{versions['article-md']}+{digest.hexdigest()[:10]}"


def _shaping_files(package: Path) -> list[Path]:
    paths = (path for top in _SHAPING for path in (package / top, *(package / top).rglob("*")))
    return sorted((path for path in paths if path.suffix in _SUFFIXES), key=Path.as_posix)
