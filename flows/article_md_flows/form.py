"""The flow's signature and help, from which Prefect validates a call and draws the UI's form."""

import inspect
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Annotated, Any, TypeVar, get_origin

from pydantic import Field

from article_md.run.parameters import About, Declaration, RunParameters, declarations

_Result = TypeVar("_Result")


def with_form(body: Callable[[RunParameters], _Result]) -> Callable[..., _Result]:
    """Turn `body(parameters)` into `body(manifest, *, name=value, ...)`, with documented Args."""
    signature = inspect.signature(body).replace(parameters=list(map(_parameter, declarations())))

    @wraps(body)
    def from_values(*args: Any, **kwargs: Any) -> _Result:
        return body(RunParameters.from_form(signature.bind(*args, **kwargs).arguments))

    from_values.__signature__ = signature  # type: ignore[attr-defined]
    from_values.__annotations__ = {
        name: parameter.annotation for name, parameter in signature.parameters.items()
    } | {"return": signature.return_annotation}
    lines = (f"    {declared.name}: {_help(declared.about)}" for declared in declarations())
    from_values.__doc__ = "\n".join([inspect.getdoc(body) or "", "", "Args:", *lines])
    return from_values


def _parameter(declared: Declaration) -> inspect.Parameter:
    annotation, default, about = declared.kind, declared.default, declared.about
    if get_origin(annotation) is Sequence:  # a list may be left out as None, like other values
        annotation, default = list[str], None
    if about.minimum is not None:
        annotation = Annotated[annotation, Field(ge=about.minimum, le=about.maximum)]
    if default is None:
        annotation |= None
    is_first = declared.name == "manifest"
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD if is_first else inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(declared.name, kind, default=default, annotation=annotation)


def _help(about: About) -> str:
    """The help, with a number's bounds in its first sentence, since the form shows only text."""
    if about.minimum is None:
        return about.help
    end = "or more" if about.maximum is None else f"to {about.maximum}"
    first, _, rest = about.help.partition(". ")
    return f"{first.removesuffix('.')} ({about.minimum} {end}). {rest}".rstrip()
