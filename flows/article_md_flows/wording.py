"""Messages as the Prefect UI shows them, where a form has parameters and there are no flags."""

import re
from dataclasses import fields

from article_md import storage
from article_md.archive.rows import FileRow, storable
from article_md.archive.summary import cause_of
from article_md.model.errors import REMEDIES
from article_md.model.text import printable
from article_md.run.parameters import RunParameters

_NAMES = "|".join(field.name.replace("_", "-") for field in fields(RunParameters))
_FLAG = rf"(?<!\S)--(?P<flag>{_NAMES})(?=[.,;]?(?:\s|$))"
# In our own sentences, a flag never comes straight after a path.
_PATH_WITH_DASHES = r"/[^\s/]* --"


def for_the_form(message: str, parameters: RunParameters) -> str:
    """A run's message with `only_failed` for `--only-failed`, and its paths as they are."""
    given = (parameters.manifest, parameters.output_dir, parameters.report_dir)
    places = [storage.place(place) for place in (*given, parameters.input_root) if place]
    kept = [printable(storable(place)) for place in places if " --" in place]
    return _renamed(printable(message), *map(re.escape, sorted(kept, key=len, reverse=True)))


def remedy_for(code: str) -> str:
    return _renamed(REMEDIES.get(code, ""))


def failure_line(row: FileRow) -> str:
    """One log line for a failing file. Its cause is not reworded, as it may quote the article."""
    code = row["error_code"]
    return printable(
        f"{row['input_path']}: {row['stage']}: {code}: {cause_of(row)} {remedy_for(code)}"
    )


def shortened(text: str, limit: int) -> str:
    """The text without its middle, since a cause comes after its path."""
    half = (limit - 1) // 2
    return text if len(text) <= limit else f"{text[:half]}…{text[-half:]}"


def _renamed(text: str, *kept: str) -> str:
    pattern = "|".join([*kept, _PATH_WITH_DASHES, _FLAG])
    return re.sub(pattern, lambda m: m["flag"].replace("-", "_") if m["flag"] else m[0], text)
