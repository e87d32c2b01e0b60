"""Suggestions as a file of site rules, for a person to read and edit."""

from collections.abc import Iterable

from article_md.model.text import printable
from article_md.views.suggest.sites import SiteSuggestions
from article_md.views.suggest.trial import Suggestion

_HEAD = """\
# Suggested by `article-md suggest-rules`: what recurs across each site's articles.
# Delete any line that belongs in the articles, then use this file with --site-rules.
"""
_EXAMPLE_LENGTH = 240


def rules_file(sites: Iterable[SiteSuggestions]) -> str:
    return "\n".join([_HEAD, *map(_table, sorted(sites, key=lambda site: site.host))])


def _table(site: SiteSuggestions) -> str:
    lines = [f"    {line}\n" for one in site.suggestions for line in _lines(one, site.articles)]
    return f"[{_string(site.host)}]\ndrop = [\n{''.join(lines)}]\n"


def _lines(suggestion: Suggestion, articles: int) -> list[str]:
    count = f"In {suggestion.articles:,} of {articles:,} articles"
    lines = [_comment(f"{count}, such as {suggestion.example}")]
    if (text := suggestion.unit.text) != suggestion.opening:
        lines.append(_comment(text[:_EXAMPLE_LENGTH] + "…" * (len(text) > _EXAMPLE_LENGTH)))
    opening = f"{_string(suggestion.opening)},"
    if suggestion.openings:
        return [*lines, opening]
    return [*lines, _comment(f"Left out, as {suggestion.objection}"), _comment(opening)]


def _comment(text: str) -> str:
    return f"# {printable(text)}"


def _string(text: str) -> str:
    """A TOML string, in which whatever a terminal would act on is escaped too."""
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + "".join(c if c.isprintable() else f"\\U{ord(c):08X}" for c in escaped) + '"'
