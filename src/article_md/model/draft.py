"""What a user's own step is given, and how a step is named."""

from dataclasses import dataclass
from hashlib import sha256
from typing import NamedTuple

from article_md.model.metadata import Metadata


@dataclass(kw_only=True)
class Draft:
    """An article before its template. A step changes it in place, or returns a new one.

    Attributes:
        metadata: Its header. All but `original_url` may change.
        body: Its text, as Markdown.
        fields: Texts by name, which reach the reports, the export and the template.
    """

    metadata: Metadata
    body: str
    fields: dict[str, str]


class Step(NamedTuple):
    """A function, with the `source` of its file, so that every worker runs the same code."""

    name: str  # as the user gave it
    function: str
    path: str
    source: bytes
    package: str = ""  # for the relative imports of a module

    @property
    def digest(self) -> str:
        return sha256(self.source.replace(b"\r\n", b"\n")).hexdigest()[:12]


def short_name(step: str) -> str:
    """`hide.py:phones` for `/srv/steps/hide.py:phones`."""
    return step.rpartition("/")[2]


def names_a_file(step: str) -> bool:
    return step.rpartition(":")[0].lower().endswith(".py")
