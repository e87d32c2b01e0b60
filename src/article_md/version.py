"""What identifies this converter in reports."""

import ast
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

from article_md.model.codes import DOUBTS

_LIBRARIES = (
    *("beautifulsoup4", "comrak", "markdownify", "pyromark", "pyyaml", "selectolax"),
    *("ftfy", "langcodes", "langdetect-rs", "dateparser", "jinja2"),
)
_SHAPING = ("body", "document", "editing", "gfm", "metadata", "model", "stages.py")
_NOT_SHAPING = {"model/codes.py", "model/errors.py", "model/options.py", "model/packing.py"}
_DATA_SUFFIXES = {".json", ".toml", ".txt", ".csv"}


@cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in ("article-md", *_LIBRARIES, "prefect", "pyarrow")}


@cache
def converter_version() -> str:
    """The release, and a digest of the code and libraries that decide a document and its verdict.

    So any change to those makes the next run convert again, with no number to remember.
    """
    versions = library_versions()
    parts = [*(versions[name] for name in _LIBRARIES), *sorted(DOUBTS)]
    parts += map(_meaning_of_file, _shaping_files(Path(__file__).parent))
    return f"{versions['article-md']}+{sha256(' '.join(parts).encode()).hexdigest()[:10]}"


def _shaping_files(package: Path) -> Iterator[Path]:
    for top in _SHAPING:
        paths = (package / top, *(package / top).rglob("*"))
        for name in sorted(path.relative_to(package).as_posix() for path in paths):
            if Path(name).suffix in (".py", *_DATA_SUFFIXES) and name not in _NOT_SHAPING:
                yield package / name


def _meaning_of_file(path: Path) -> str:
    text = path.read_text("utf-8")
    return meaning_of(text) if path.suffix == ".py" else " ".join(text.split())


def meaning_of(source: str) -> str:
    """Python code without its comments, docstrings and formatting.

    Not `ast.dump`, which gains fields and changes its spelling from one Python to the next.
    """
    words: list[str] = []
    pending: list[Any] = [ast.parse(source)]
    while pending:
        node = pending.pop()
        kind = type(node)
        if kind is list:
            kept = [item for item in node if not _is_docstring(item)]
            words.append(str(len(kept)))
            pending += kept
        elif kind is ast.JoinedStr:  # some versions of Python put empty strings in an f-string
            words.append("f")
            pending.append([part for part in node.values if getattr(part, "value", None) != ""])
        elif kind is ast.Name:
            words.append(node.id)
        elif kind is ast.Constant:
            words.append(ascii(node.value))
        elif isinstance(node, ast.AST):
            words.append(kind.__name__)
            for name in node._fields:
                if name != "ctx" and (value := getattr(node, name)):
                    pending += value, name
        else:
            words.append(str(node))
    return " ".join(words)


def _is_docstring(node: Any) -> bool:
    return type(node) is ast.Expr and type(node.value) is ast.Constant
