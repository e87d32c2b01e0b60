"""Finding the function that `--step` names."""

import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import lru_cache
from importlib.util import find_spec
from types import ModuleType

from article_md import storage
from article_md.model.draft import Draft, Step, names_a_file
from article_md.model.errors import BadFileError

_FORMS = "Give FILE.py:FUNCTION, or MODULE:FUNCTION for an installed module."


def load_step(name: str) -> Step:
    """Load a user's step. Raises BadFileError unless its file can be run, and has the function."""
    where, _, function = name.rpartition(":")
    if not where or not function.isidentifier():
        raise BadFileError(f"The step {name} does not name a function. {_FORMS}")
    path, package = (storage.place(where), "") if names_a_file(name) else _module_file(where)
    storage.check_address(path)
    try:
        source = storage.at(path).read(path)
    except OSError as error:
        raise BadFileError(f"Cannot read the step {name}: {storage.reason(error)}.") from None
    step = Step(name, function, path, source, package)
    function_of(step)
    return step


def function_of(step: Step) -> Callable[[Draft], object]:
    names = vars(_module_of(step.path, step.source, step.package))
    if callable(function := names.get(step.function)):
        return function  # type: ignore[no-any-return]
    own = [n for n, v in names.items() if getattr(v, "__module__", None) == names["__name__"]]
    others = f" It has {', '.join(own)}." if own else ""
    raise BadFileError(f"The step's file, {step.path}, has no function {step.function}.{others}")


def fault_in(path: str, error: BaseException) -> str:
    """An exception in words, with the last line of the user's file that it passed."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [f" at line {frame.lineno}" for frame in frames if frame.filename == path]
    return f"{type(error).__name__}{''.join(lines[-1:])}: {error!s:.300}"


def _module_file(module: str) -> tuple[str, str]:
    try:
        spec = find_spec(module)
    except Exception:  # its package is missing, or fails
        spec = None
    if not (spec and spec.origin and spec.origin.endswith(".py")):
        raise BadFileError(f"Cannot find the step's module {module}. {_FORMS}")
    return spec.origin, spec.parent or ""


@lru_cache(maxsize=16)
def _module_of(path: str, source: bytes, package: str) -> ModuleType:
    module = ModuleType(f"{package}.article_md_step_{hash((path, source)):x}".lstrip("."))
    module.__file__, module.__package__ = path, package
    sys.modules[module.__name__] = module  # where dataclasses look for it
    try:
        with redirect_stdout(sys.stderr):
            exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        raise BadFileError(f"Cannot load the step {path}: {fault_in(path, error)}") from None
    return module
