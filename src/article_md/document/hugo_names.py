"""File names as Hugo reads them, so that no document hides or replaces another on the site."""

import re
import unicodedata

from article_md.model.options import LoadedOptions

# `index.md` makes its folder one page, and `_index.md` makes itself the folder's list.
_INDEX = re.compile(r"(?<![^/])(_?index)(?=\.[^/]*$)", re.IGNORECASE)
# Hugo skips a file or folder that looks like an editor's own: `#a`, `.a` or `a~`.
_SKIPPED_START, _SKIPPED_END = re.compile(r"(?<![^/])[#.]"), re.compile(r"~(?=/)")
# Its later releases read `a._v1_.md` as a version of `a.md`.
_VARIANT = re.compile(r"\.(?=_[^./]*_\.[^/]*$)")
_SUFFIX = re.compile(r"(?:\.en)?\.md$")  # with the default language
_CHARACTER = re.compile(r"%[0-9a-f]{2}|[^a-z0-9\s./_#+~@-]")
_SPACES = re.compile(r"-?\s+-?\s*")
_USES_HUGO = re.compile(r"\|\s*hugo\b", re.IGNORECASE)
_SETS_ITS_PATH = re.compile(r"^(?:url|slug) *[:=]", re.MULTILINE)


def is_for_hugo(options: LoadedOptions) -> bool:
    template = options.template
    return (
        template == "body" if isinstance(template, str) else bool(_USES_HUGO.search(template.text))
    )


def is_published_by_name(options: LoadedOptions) -> bool:
    """Whether Hugo will make each page's address from its file's name."""
    template = options.template
    return is_for_hugo(options) and (
        isinstance(template, str) or not _SETS_ITS_PATH.search(template.text)
    )


def ordinary_page(name: str) -> str:
    """A document's name, changed if Hugo would not take it for a page like any other."""
    name = _SKIPPED_END.sub("~-page", _SKIPPED_START.sub("page-", _VARIANT.sub("-", name)))
    return _INDEX.sub(r"\1-page", name)


def page_path(name: str) -> str:
    """Where Hugo publishes a document. Of two with the same path, it silently keeps one."""
    kept = _CHARACTER.sub(_if_kept, _SUFFIX.sub("", name.lower()))
    return _SPACES.sub("-", kept.strip())


def _if_kept(match: re.Match[str]) -> str:
    """Percent-escapes, accents and decimal digits stay, as letters do."""
    text = match[0]
    is_kept = len(text) > 1 or text.isalpha() or unicodedata.category(text).startswith(("M", "Nd"))
    return text if is_kept else ""
