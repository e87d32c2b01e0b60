"""The run's parameters as a function's signature, from which Prefect makes its form."""

from collections.abc import Callable, Sequence
from inspect import Parameter, Signature
from typing import Annotated, Any, TypeVar

from pydantic import Field

from article_md.run.parameters import RunParameters, declarations

T = TypeVar("T")


def with_a_parameter_for_each_field(
    function: Callable[[RunParameters], T], first: Sequence[str]
) -> Callable[..., T]:
    """The parameters named in `first` lead, and the others follow as they are declared."""
    declared = {declaration.name: declaration for declaration in declarations()}
    names = list(dict.fromkeys([*first, *declared]))

    def spread(*arguments: Any, **keywords: Any) -> T:
        return function(RunParameters(**dict(zip(names, arguments, strict=False)), **keywords))

    parameters, help_lines = [], []
    for name, kind, default, about in map(declared.__getitem__, names):
        if about.minimum is not None:
            kind = Annotated[kind, Field(ge=about.minimum, le=about.maximum)]
        parameters.append(
            Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, default=default, annotation=kind)
        )
        help_lines.append(f"    {name}: {about.help}")
    # Not functools.wraps, because Prefect would look through it at the function's own signature.
    spread.__name__ = spread.__qualname__ = function.__name__
    spread.__module__ = function.__module__
    spread.__doc__ = "\n".join(["Convert articles.", "", "Args:", *help_lines])
    spread.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    spread.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    return spread
