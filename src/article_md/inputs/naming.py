"""An input's output name, which never depends on the other entries."""

import os
import posixpath
import unicodedata
from collections.abc import Callable

from article_md import storage
from article_md.document.hugo_names import (
    is_for_hugo,
    is_published_by_name,
    ordinary_page,
    page_path,
)
from article_md.model.options import LoadedOptions
from article_md.model.packing import unpacked_name

_IRREGULAR = r"^[./]|/[./]|[^ -~]|\\|(^|/)_?index"
_CHANGED_BY_HUGO = r"[^a-z0-9/_.-]|\.en\."


class Naming:
    """What each input's document is called, and which of those names clash."""

    def __init__(self, input_root: str, output_dir: str, options: LoadedOptions) -> None:
        self._for_hugo = is_for_hugo(options)
        self._is_published_by_name = is_published_by_name(options)
        self._name_of = input_namer(input_root)
        self._output = output_dir.rstrip("/") + "/"

    def output_path(self, input_path: str) -> str:
        return self._output + self.output_name(input_path)

    def output_name(self, input_path: str) -> str:
        """The path below the root, or the whole path of an input outside it, with `.md`."""
        name = self._name_of(input_path).rpartition("://")[2]
        if "/." in name or "//" in name or name.startswith(("/", ".")):
            # A bucket's keys may hold `..` as an ordinary name.
            name = posixpath.normpath("/" + name.lstrip("/"))[1:]
        return ordinary_page(with_md(name)) if self._for_hugo else with_md(name)

    def clash_key(self, output_name: str) -> str:
        """Two output names clash when their keys are equal."""
        key = name_key(output_name)
        return f"{page_path(key)}.md" if self._is_published_by_name else key

    def clash_cause(self, owner: str) -> str:
        """Why an input gets no document, when its output name clashes with that of `owner`."""
        aside = "what Hugo drops" if self._is_published_by_name else "letter case"
        return f"Its output name is taken by {owner} ({aside} aside)"

    @property
    def irregular_names(self) -> str:
        """A pattern for the lowercased `.json` input names that need `clash_key`.

        The key of any other is the lowercased name with `.md`, so Arrow can make those in bulk.
        """
        return f"{_IRREGULAR}|{_CHANGED_BY_HUGO}" if self._is_published_by_name else _IRREGULAR


def input_namer(input_root: str) -> Callable[[str], str]:
    """What the catalog calls an input: its path below the root, or else its whole path.

    An article keeps its name when it is gzipped, and with it its document and its history.
    """
    is_local = input_root and not storage.is_remote(input_root)
    spellings = (input_root, os.path.realpath(input_root) if is_local else input_root)
    roots = [root.rstrip("/") + "/" for root in dict.fromkeys(spellings) if root]

    def name_of(path: str) -> str:
        path = unpacked_name(path)
        for root in roots:
            if path.startswith(root):
                return path[len(root) :]
        return path

    return name_of


def with_md(path: str) -> str:
    path = unpacked_name(path)
    return (path[:-5] if path[-5:].lower() == ".json" else posixpath.splitext(path)[0]) + ".md"


def name_key(path: str) -> str:
    """Names that some file systems take for one, so that outputs can be copied anywhere."""
    return path.lower() if path.isascii() else unicodedata.normalize("NFC", path).casefold()
