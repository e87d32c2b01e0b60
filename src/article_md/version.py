"""What identifies this converter in reports."""

from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

_SHAPE_THE_OUTPUT = (
    *("beautifulsoup4", "comrak", "markdownify", "pyromark", "pyyaml", "selectolax"),
    *("ftfy", "langcodes", "langdetect-rs", "babel", "jinja2"),
)
_ONLY_MOVE_FILES = {"archive", "engine", "inputs", "run", "storage", "views"}


@cache
def library_versions() -> dict[str, str]:
    return {
        name: version(name) for name in ("article-md", *_SHAPE_THE_OUTPUT, "prefect", "pyarrow")
    }


@cache
def converter_version() -> str:
    """The release, and a digest of the code and libraries that decide an article's Markdown.

    So any change to either makes the next run convert again, with no number to remember.
    """
    versions = library_versions()
    digest = sha256(" ".join(versions[name] for name in _SHAPE_THE_OUTPUT).encode())
    package = Path(__file__).parent
    for path in sorted(package.rglob("*.py")):
        if path.relative_to(package).parts[0] not in _ONLY_MOVE_FILES:
            digest.update(path.read_text("utf-8").encode())
    return f"{versions['article-md']}+{digest.hexdigest()[:10]}"
