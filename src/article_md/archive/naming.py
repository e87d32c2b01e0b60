"""An input's output name, which never depends on the other entries."""

import os
import posixpath
import unicodedata

from article_md import storage


class Naming:
    def __init__(self, input_root: str, output_dir: str) -> None:
        real_root = input_root if storage.is_remote(input_root) else os.path.realpath(input_root)
        self._roots = [root.rstrip("/") + "/" for root in dict.fromkeys((input_root, real_root))]
        self._output = output_dir.rstrip("/") + "/"

    def output_path(self, input_path: str) -> str:
        """The path below the root, or the whole path of an input outside it, with `.md`."""
        for root in self._roots:
            if input_path.startswith(root):
                name = input_path[len(root) :]
                break
        else:
            name = input_path.rpartition("://")[2]
        if "/." in f"/{name}" or "//" in name or name.startswith("/"):
            # A bucket's keys may hold `..` as an ordinary name.
            name = posixpath.normpath("/" + name.lstrip("/"))[1:]
        return self._output + with_md(name)


def with_md(path: str) -> str:
    return (path[:-5] if path[-5:].lower() == ".json" else posixpath.splitext(path)[0]) + ".md"


def name_key(path: str) -> str:
    """Names that some file systems take for one, so that outputs can be copied anywhere."""
    return path.lower() if path.isascii() else unicodedata.normalize("NFC", path).casefold()
