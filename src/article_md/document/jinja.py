"""A user's Jinja template: checking it before a run, and rendering it in a sandbox."""

import traceback
from collections.abc import Iterable, Iterator
from dataclasses import fields
from functools import lru_cache
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateSyntaxError, meta, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment

from article_md.addresses import encode, host_of
from article_md.document.front_matter import front_matter, quoted, split_front_matter
from article_md.document.hugo import hugo_body
from article_md.document.values import escape, unescape
from article_md.errors import ArticleError
from article_md.gfm.autolinks import fence_addresses
from article_md.gfm.escape import destination
from article_md.metadata.resolve import Metadata
from article_md.option_files import OptionFile

_FIELDS = [field.name for field in fields(Metadata) if field.name != "sources"]
_VARIABLES = (*_FIELDS, "host", "body", "front_matter")
_OTHER_FILES = (nodes.Extends, nodes.Include, nodes.Import, nodes.FromImport)


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | Iterator)


def _shown(value: Any) -> str:
    if _is_list(value):
        return ", ".join(map(_shown, value))
    return "" if value is None else str(value)


def _plain(value: Any) -> Any:
    if _is_list(value):
        return list(map(_plain, value))
    return unescape(str(value))


def _yaml(value: Any) -> str:
    if _is_list(value):
        return f"[{', '.join(map(_yaml, value))}]"
    return quoted(_plain(value))


def _url(value: Any) -> str:
    return destination(encode(_plain(value))).replace("|", "%7C")  # it may stand in a table


def _default(value: Any, other: Any = "", boolean: bool = True) -> Any:
    """A missing value is empty, which Jinja's own filter would take for present."""
    return other if isinstance(value, StrictUndefined) or not value else value


_ENVIRONMENT = ImmutableSandboxedEnvironment(undefined=StrictUndefined, finalize=_shown)
_ENVIRONMENT.filters |= {"plain": _plain, "yaml": _yaml, "url": _url, "hugo": hugo_body}
_ENVIRONMENT.filters |= {"default": _default, "d": _default}
# The same article must always give the same bytes.
del _ENVIRONMENT.filters["random"], _ENVIRONMENT.globals["lipsum"]


@lru_cache(maxsize=8)
def compile_template(file: OptionFile) -> Template:
    """Raises BadFileError for whatever can be seen to be wrong without an article."""
    if not file.text.strip():
        raise file.fault(1, "the template is empty")
    try:
        tree = _ENVIRONMENT.parse(file.text)
        _check_constructs(tree)
        _check_variables(tree)
        return _ENVIRONMENT.from_string(tree)
    except TemplateSyntaxError as error:
        raise file.fault(error.lineno, error.message or "not Jinja") from None


def _check_constructs(tree: nodes.Template) -> None:
    """Jinja itself would wait until an article reaches the faulty branch."""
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


def render_template(file: OptionFile, metadata: Metadata, body: str) -> str:
    template = compile_template(file)
    variables = {name: _escaped(getattr(metadata, name)) for name in _FIELDS}
    variables["host"] = _escaped(host_of(metadata.original_url))
    try:
        text = template.render(variables, body=body, front_matter=front_matter(metadata))
    except Exception as error:  # a template may raise anything
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == template.filename]
        where = f"{file.name}, line {lines[-1]}" if lines else file.name
        raise ArticleError("template_error", f"{where}: {error!s:.300}") from None
    if not text.strip():
        raise ArticleError("template_error", f"{file.name} gives an empty document")
    header, markdown = split_front_matter(text.lstrip("\n").rstrip())
    return header + fence_addresses(markdown)


def _escaped(value: str | list[str] | None) -> str | list[str]:
    if value is None or isinstance(value, str):
        return escape(value or "")
    return list(map(escape, value))
