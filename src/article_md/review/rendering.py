"""Turning a template and its values into a response, with links that keep the token."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.responses import HTMLResponse

from article_md.model.addresses import web_address
from article_md.model.codes import DOUBTS
from article_md.views.page import wording
from article_md.views.suggest.trial import openings_for

_STYLE = (files("article_md.views.page") / "assets/style.css").read_text("utf-8")
_STYLE += (files("article_md.review") / "assets/review.css").read_text("utf-8")
_SCRIPT = (files("article_md.review") / "assets/review.js").read_text("utf-8")


def _source(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"


_HEADERS = {
    "Content-Security-Policy": (
        f"default-src 'none'; style-src {_source(_STYLE)}; script-src {_source(_SCRIPT)}; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "X-DNS-Prefetch-Control": "off",
    "Cache-Control": "no-store",
}
_TEMPLATES = Environment(
    loader=PackageLoader("article_md.review"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals |= {"style": _STYLE, "script": _SCRIPT, "DOUBTS": DOUBTS}
_TEMPLATES.filters |= {
    "web_address": web_address,
    "opening": lambda unit: next(iter(openings_for(unit)), unit.text),
    "plural": wording.plural,
    "cut": wording.cut,
    "reasons": lambda row: wording.reasons_of(row["warnings"] or [], row["doubts"] or []),
    "moment": lambda time: f"{wording.moment(time)} UTC" if time else "at an unknown time",
}


def link(path: str, **query: object) -> str:
    return f"{path}?{urlencode({name: value for name, value in query.items() if value})}"


def render(template: str, values: dict[str, Any], status: int = 200) -> HTMLResponse:
    page = _TEMPLATES.get_template(f"{template}.html").render(values)
    return HTMLResponse(page.encode(errors="replace"), status, _HEADERS)
