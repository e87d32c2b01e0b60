"""The files that an option names: a template, or site rules."""

import os
from typing import NamedTuple

from article_md import storage
from article_md.model.errors import BadFileError
from article_md.model.text import normalise_lines

_MAX_BYTES = 16 * 2**20


class OptionFile(NamedTuple):
    """A file's `text`, with LF line ends. Its `name` is for messages."""

    name: str
    text: str

    def fault(self, line: int, cause: str) -> BadFileError:
        return BadFileError(f"{self.name}, line {line}: {cause.rstrip('.')}.")


def read_option_file(path: str | os.PathLike[str], remedy: str = "Check the path.") -> OptionFile:
    name = os.fspath(path)
    storage.check_address(name)
    address = storage.place(name)
    try:
        text = storage.at(address).read(address, _MAX_BYTES).decode("utf-8-sig")
    except OSError as error:
        raise BadFileError(f"Cannot read {name}: {storage.reason(error)}. {remedy}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise OptionFile(name, "").fault(line, "this is not UTF-8. Save it as UTF-8") from None
    return OptionFile(name, normalise_lines(text))
