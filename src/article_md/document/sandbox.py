"""Jinja's sandbox, with a bound on the work that a template may do for one article.

The bound counts steps and not seconds, so a template fares the same on every machine.
"""

from collections.abc import Iterable, Iterator, Sized
from typing import Any

from jinja2 import nodes, pass_context
from jinja2.exceptions import SecurityError
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

# No template can spell this, so it is safe as the name of a variable and of a filter.
BUDGET = "the budget"
# Work is counted in characters of output.
_FOR_ANY_ARTICLE, _PER_CHARACTER, _STEP = 2_000_000, 100, 10


class Budget:
    def __init__(self, article_size: int) -> None:
        self.left = _FOR_ANY_ARTICLE + _PER_CHARACTER * article_size


def spend(context: Context, work: int) -> None:
    budget: Budget = context[BUDGET]
    budget.left -= max(work, _STEP)
    if budget.left < 0:
        raise SecurityError("the template repeats or writes far more than the article holds")


@pass_context
def _counted(context: Context, items: Iterable[Any]) -> Iterator[Any]:
    for item in items:
        spend(context, _STEP)
        yield item


def count_loops(tree: nodes.Template) -> None:
    for loop in list(tree.find_all(nodes.For)):
        loop.iter = nodes.Filter(loop.iter, BUDGET, [], [], None, None, lineno=loop.lineno)


class Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"*", "**"})

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.filters[BUDGET] = _counted

    def call(self, context: Context, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        spend(context, _STEP)
        return super().call(context, function, *arguments, **keywords)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        """The result's size is paid for before it is made."""
        for value, times in ((left, right), (right, left)):
            if isinstance(value, Sized) and isinstance(times, int):
                spend(context, len(value) * times)
        if operator == "**" and isinstance(left, int) and isinstance(right, int):
            spend(context, left.bit_length() * right)
        return super().call_binop(context, operator, left, right)
