"""The filters that templates get from us. A value reaches them escaped for Markdown."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from jinja2 import StrictUndefined

from article_md.document.front_matter import quoted
from article_md.document.hugo import hugo_body
from article_md.document.values import unescape
from article_md.gfm.escape import destination
from article_md.model.addresses import encode

_HTML_OR_MARKDOWN = re.compile(r"""[&<>"'\\`*_\[\]~|{#]""")


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | Iterator)


def shown(value: Any) -> str:
    if _is_list(value):
        return ", ".join(map(shown, value))
    return "" if value is None else str(value)


def _plain(value: Any) -> Any:
    if _is_list(value):
        return list(map(_plain, value))
    return unescape(shown(value))


def _yaml(value: Any) -> str:
    if _is_list(value):
        return f"[{', '.join(map(_yaml, value))}]"
    return quoted(_plain(value))


def _json(value: Any) -> str:
    def unescaped(part: Any) -> Any:
        if isinstance(part, dict):
            return {key: unescaped(item) for key, item in part.items()}
        if _is_list(part):
            return list(map(unescaped, part))
        return unescape(part) if isinstance(part, str) else part

    return json.dumps(unescaped(value), ensure_ascii=False).replace("<", "\\u003c")


def _html(value: Any) -> str:
    """Character references, which are text both inside a tag and outside one."""
    return _HTML_OR_MARKDOWN.sub(lambda match: f"&#{ord(match[0])};", unescape(shown(value)))


def _url(value: Any) -> str:
    return destination(encode(_plain(value))).replace("|", "%7C")  # it may stand in a table


def _default(value: Any, other: Any = "", boolean: bool = True) -> Any:
    """Jinja's `default` filter, which here also takes an empty value for missing."""
    return other if isinstance(value, StrictUndefined) or not value else value


FILTERS: dict[str, Callable[..., Any]] = {
    "plain": _plain,
    "yaml": _yaml,
    "tojson": _json,
    "escape": _html,
    "e": _html,
    "url": _url,
    "hugo": hugo_body,
    "default": _default,
    "d": _default,
}
