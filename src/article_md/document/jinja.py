"""A user's Jinja template: checking it before a run, and rendering it in a sandbox."""

import tomllib
import traceback
from collections.abc import Iterable
from dataclasses import fields
from datetime import UTC, datetime
from functools import lru_cache, partial
from typing import Any

import yaml
from jinja2 import StrictUndefined, Template, TemplateSyntaxError, meta, nodes, pass_context
from jinja2.exceptions import SecurityError
from jinja2.runtime import Context

from article_md.document.filters import FILTERS, shown
from article_md.document.front_matter import front_matter, split_front_matter
from article_md.document.hugo import hugo_keys
from article_md.document.sandbox import Sandbox, meter, paid_for, render
from article_md.document.values import escape
from article_md.gfm.autolinks import fence_addresses
from article_md.model.addresses import host_of
from article_md.model.document import Content
from article_md.model.errors import ArticleError
from article_md.model.metadata import Metadata
from article_md.model.options import OptionFile
from article_md.model.text import one_line

_FIELDS = [field.name for field in fields(Metadata) if field.name != "sources"]
_VARIABLES = (
    *_FIELDS,
    "host",
    "article_id",
    "verdict",
    "crawled_at",
    "fields",
    "body",
    "front_matter",
    "hugo_keys",
)
_OTHER_FILES = (nodes.Extends, nodes.Include, nodes.Import, nodes.FromImport)
_SAMPLE_METADATA = Metadata(
    title="Title",
    original_url="https://example.org/article",
    subtitle="Subtitle",
    authors=["Author"],
    publish_date="2000-01-01T00:00:00+00:00",
    site_name="Site",
    categories=["Category"],
    tags=["Tag"],
    keywords=["Keyword"],
    language="en",
    top_image="https://example.org/image.jpg",
)
_SAMPLE = Content(
    _SAMPLE_METADATA, "Body", "0123456789abcdef", datetime(2000, 1, 2, tzinfo=UTC), {}
)


class KeptFields(dict[str, str]):
    """The fields of `--keep-field`. One that an article lacks is empty, as metadata is."""

    def __missing__(self, name: str) -> str:
        return ""


@pass_context
def _written(context: Context, value: Any) -> str:
    if callable(value) and not isinstance(value, StrictUndefined):
        raise TypeError("this is a function, so it needs () after its name")
    return str(paid_for(shown(value)))


_ENVIRONMENT = Sandbox(FILTERS, undefined=StrictUndefined, finalize=_written)
# The same article must always give the same bytes.
del _ENVIRONMENT.filters["random"], _ENVIRONMENT.globals["lipsum"]


@lru_cache(maxsize=8)
def compile_template(file: OptionFile) -> Template:
    """Compile a template. Raises BadFileError for any fault that shows without an article."""
    if not file.text.strip():
        raise file.fault(1, "the template is empty")
    try:
        tree = _ENVIRONMENT.parse(file.text)
        _check_constructs(tree)
        _check_variables(tree)
        meter(tree)
        template = _ENVIRONMENT.from_string(tree)
    except TemplateSyntaxError as error:
        raise file.fault(error.lineno, error.message or "not Jinja") from None
    except (RecursionError, SyntaxError):  # from Python, which compiles what Jinja writes
        raise file.fault(1, "the template is nested too deeply") from None
    try:
        _render(template, _SAMPLE)
    except Exception as error:
        # Another fault, such as a missing second author, may be the sample's alone.
        if isinstance(error, SecurityError | TypeError | RecursionError) or (
            "has no attribute" in str(error)
        ):
            raise file.fault(_line_of(error, template), f"{error!s:.300}") from None
    return template


def _check_constructs(tree: nodes.Template) -> None:
    """Refuse unknown filters and the like now. Jinja would wait until an article reaches them."""
    for node in tree.find_all(nodes.Node):
        if isinstance(node, _OTHER_FILES):
            raise TemplateSyntaxError("a template cannot use other files", node.lineno)
        if isinstance(node, nodes.Getattr) and node.attr.startswith("_"):
            raise TemplateSyntaxError(f"the sandbox does not allow {node.attr!r}", node.lineno)
        if isinstance(node, nodes.Filter):
            _respell(node, _ENVIRONMENT.filters, f"unknown filter {node.name!r}")
        if isinstance(node, nodes.Test):
            _respell(node, _ENVIRONMENT.tests, f"unknown test {node.name!r}")


def _check_variables(tree: nodes.Template) -> None:
    names = list(tree.find_all(nodes.Name))
    assigned = {node.name for node in names if node.ctx != "load"}
    needed = meta.find_undeclared_variables(tree) - assigned
    for node in names:
        if node.name in needed:
            fault = f"unknown variable {node.name!r}. Use {', '.join(_VARIABLES)}"
            _respell(node, _VARIABLES, fault)


def _respell(
    node: nodes.Filter | nodes.Test | nodes.Name, known: Iterable[str], fault: str
) -> None:
    """Take a known name in any letter case, and refuse any other."""
    if node.name.lower() not in known:
        raise TemplateSyntaxError(fault, node.lineno)
    node.name = node.name.lower()


def render_template(file: OptionFile, content: Content) -> str:
    template = compile_template(file)
    try:
        text = _render(template, content)
    except Exception as error:  # a template may raise anything
        fault = file.fault(_line_of(error, template), f"{str(error) or repr(error):.300}")
        raise ArticleError("template_error", str(fault)) from None
    if not text.strip():
        raise ArticleError("template_error", f"{file.name} gives an empty document")
    header, markdown = split_front_matter(text.lstrip("\n").rstrip())
    if not _is_readable(header):
        cause = f"{file.name} gives broken front matter. Write values as {{{{ title | tojson }}}}"
        raise ArticleError("template_error", cause)
    return header + fence_addresses(markdown)


def _render(template: Template, content: Content) -> str:
    metadata, body = content.metadata, content.body
    variables: dict[str, Any] = {name: _escaped(getattr(metadata, name)) for name in _FIELDS}
    variables["host"] = _escaped(host_of(metadata.original_url))
    variables |= {"article_id": content.article_id, "verdict": content.verdict}
    variables["crawled_at"] = (
        content.crawled_at.isoformat("T", "seconds") if content.crawled_at else ""
    )
    variables["fields"] = KeptFields(
        {name: escape(one_line(value)) for name, value in content.fields.items()}
    )
    header = front_matter(metadata)
    variables |= {
        "body": body,
        "front_matter": header,
        "hugo_keys": partial(hugo_keys, metadata, content.verdict),
    }
    size = len(header) + len(body) + sum(map(len, content.fields.values()))
    return render(template, variables, size)


def _is_readable(header: str) -> bool:
    """Whether a site generator could parse this front matter."""
    inside = header.partition("\n")[2].rpartition("\n")[0]
    try:
        if header.startswith("+++"):
            tomllib.loads(inside)
        else:
            yaml.compose(inside)
    except (yaml.YAMLError, tomllib.TOMLDecodeError):
        return False
    return True


def _line_of(error: Exception, template: Template) -> int:
    frames = reversed(traceback.extract_tb(error.__traceback__))
    return next((frame.lineno or 1 for frame in frames if frame.filename == template.filename), 1)


def _escaped(value: str | list[str] | None) -> str | list[str]:
    if value is None or isinstance(value, str):
        return escape(value or "")
    return list(map(escape, value))
