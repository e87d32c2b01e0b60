"""Jinja's sandbox, with a bound on the time and memory that a template may use for one article.

The bound counts steps and characters, so a template fares the same on every machine. Each value
that a template makes is paid for, and the few operations that can multiply one are checked first.
"""

import inspect
import math
import re
from collections.abc import Callable, Iterable, Iterator, MappingView
from contextvars import ContextVar
from functools import wraps
from typing import Any, cast

from jinja2 import Template, nodes
from jinja2.exceptions import SecurityError
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.utils import Namespace

_FOR_ANY_ARTICLE, _PER_CHARACTER, _STEP = 2_000_000, 100, 10
_LEEWAY = 4  # for a worst case, which few results come near
# The result of these may be as large as the product of two of their operands.
_MULTIPLYING = {
    *("batch", "center", "expandtabs", "indent", "join", "ljust", "replace", "rjust", "round"),
    *("slice", "to_bytes", "translate", "urlize", "wordwrap", "zfill", "*", "**"),
}
_FORMATTING = {"format", "format_map", "%"}
_WIDTH_FROM_A_VALUE = re.compile(r"%[^a-zA-Z]*\*|\{[^{}]*\{")
# No template can spell these filters.
_PAID, _EACH_PAID = "paid for", "each paid for"

_budget: ContextVar[int] = ContextVar("budget", default=0)


def render(template: Template, variables: dict[str, Any], article_size: int) -> str:
    token = _budget.set(_FOR_ANY_ARTICLE + _PER_CHARACTER * article_size)
    try:
        return template.render(variables)
    finally:
        _budget.reset(token)


def paid_for(value: Any) -> Any:
    if inspect.isgenerator(value):
        return list(_each_paid_for(value))
    size = max(_size(value), _STEP)
    _refuse_past(size, _budget.get())
    _budget.set(_budget.get() - size)
    return value


def _each_paid_for(items: Iterable[Any]) -> Iterator[Any]:
    return map(paid_for, items)


def _refuse_past(size: int, limit: int) -> None:
    if size > limit:
        raise SecurityError("the template repeats or writes far more than the article holds")


def _size(value: Any) -> int:
    """About the characters that a value takes when it is written out."""
    if isinstance(value, dict):
        value = value.items()
    if isinstance(value, list | tuple | set | MappingView):
        return len(value) + sum(map(_size, cast(Iterable[Any], value)))
    if isinstance(value, int):
        return value.bit_length()
    return len(value) if isinstance(value, str | bytes | range) else 1


def _check_growth(name: str, subject: Any, arguments: list[Any]) -> None:
    if name in _FORMATTING and isinstance(subject, str | bytes):
        text = str(subject)
        widths = f"{text} {arguments}" if _WIDTH_FROM_A_VALUE.search(text) else text
        widest = max((int(digits[:12]) for digits in re.findall(r"[1-9]\d*", widths)), default=0)
        worst = (text.count("%") + text.count("{")) * (widest + _size(arguments))
    elif name == "*" and all(isinstance(each, int | float) for each in (subject, *arguments)):
        return
    elif name in _MULTIPLYING:
        sizes = [abs(each) if isinstance(each, int) else _size(each) for each in arguments]
        sizes.append(abs(subject) if name == "*" and isinstance(subject, int) else _size(subject))
        worst = math.prod(max(size, 1) for size in sorted(sizes)[-2:])
    else:
        return
    _refuse_past(worst, _LEEWAY * _budget.get())


def _metered(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    start = int(hasattr(function, "jinja_pass_arg"))  # Jinja's own argument comes first

    @wraps(function)
    def metered(*arguments: Any, **keywords: Any) -> Any:
        _check_growth(name, arguments[start], [*arguments[start + 1 :], *keywords.values()])
        return paid_for(function(*arguments, **keywords))

    return metered


def meter(tree: nodes.Template) -> None:
    """Make a template pay for what passes through no filter, call or operator."""
    for node in list(tree.find_all(nodes.Node)):
        if isinstance(node, nodes.For):
            node.iter = _through(_EACH_PAID, cast(nodes.Expr, node.iter))
        elif isinstance(node, nodes.Output):  # its own text, which a loop may repeat
            node.nodes = [
                nodes.Const(part.data, lineno=part.lineno)
                if isinstance(part, nodes.TemplateData)
                else part
                for part in node.nodes
            ]
        elif isinstance(node, nodes.Concat):
            node.nodes = [_through(_PAID, part) for part in node.nodes]
        elif isinstance(node, nodes.Pair):
            node.key, node.value = _through(_PAID, node.key), _through(_PAID, node.value)
        elif isinstance(node, nodes.List | nodes.Tuple) and getattr(node, "ctx", "load") == "load":
            node.items = [_through(_PAID, item) for item in node.items]


def _through(name: str, value: nodes.Expr) -> nodes.Expr:
    return nodes.Filter(value, name, [], [], None, None, lineno=value.lineno)


class _Namespace(Namespace):
    def __repr__(self) -> str:
        """Not its values, which can be changed after they were paid for."""
        return "<Namespace>"


class Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"+", "*", "**", "%"})

    def __init__(self, filters: dict[str, Callable[..., Any]], **settings: Any) -> None:
        super().__init__(**settings)
        self.filters = {name: _metered(name, f) for name, f in (self.filters | filters).items()}
        self.filters |= {_PAID: paid_for, _EACH_PAID: _each_paid_for}
        self.globals["namespace"] = _Namespace

    def call(self, context: Context, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        # Jinja adds keywords of its own, which hold a loop's or a block's variables.
        given = [*arguments, *(value for key, value in keywords.items() if "_vars" not in key)]
        if inspect.isroutine(function):
            method = inspect.unwrap(function)
            _check_growth(method.__name__, getattr(method, "__self__", None), given)
        paid_for(given)
        return paid_for(super().call(context, function, *arguments, **keywords))

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        _check_growth(operator, left, [right])
        return paid_for(super().call_binop(context, operator, left, right))
