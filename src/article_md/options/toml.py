"""Parsing a TOML file that a person wrote."""

import re
import tomllib
from typing import Any

from article_md import storage
from article_md.model.options import OptionFile

_POSITION = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)$")


def parse_toml(file: OptionFile, text: str | None = None) -> dict[str, Any]:
    """Parse a file's text. Raises BadFileError, which quotes the line."""
    try:
        return tomllib.loads(text or file.text)
    except tomllib.TOMLDecodeError as error:
        position = _POSITION.search(str(error))
        line = int(position[1]) if position and position[1] else file.text.rstrip().count("\n") + 1
        written = storage.without_credentials(file.text.split("\n")[line - 1])
        cause = f"not TOML: {_POSITION.sub('', str(error))} in {written[:80]!r}"
        if re.match(r"\s*\[\s*https?:", written):
            cause += ". Put the address in quotes"
        raise file.fault(line, cause) from None
