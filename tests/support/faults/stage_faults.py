"""A fault in one stage, for an article whose file name and title are `fault-PLACE-KIND`.

PLACE is a stage, `every` stage, or the `commit` of the output. FAULT_STAGES names a folder, in
which each such article gets a file with the time of each strike.
"""

import errno
import functools
import os
import re
import signal
import sys
import threading
import time
from importlib.machinery import PathFinder

_NAME = re.compile(r"fault-([a-z]+)-([a-z_]+)")
_WRAPPED = {
    "article_md.stages": {name: name for name in ("load", "validate", "resolve")}
    | {"edit": "convert"},
    "article_md.engine.attempt": {"prepare_write": "write"},
}
_DISK_ERRORS = ("passing", "lasting")


def install():
    sys.meta_path.insert(0, _StageFinder)
    sys.addaudithook(_on_disk)


def _strike(name, kind):
    with open(os.path.join(os.environ["FAULT_STAGES"], name), "a") as strikes:
        is_first = strikes.tell() == 0
        print(time.monotonic(), file=strikes)
    if kind == "lasting" or (kind == "passing" and is_first):
        raise OSError(errno.EIO, os.strerror(errno.EIO))
    if kind == "dies" or (kind == "dies_once" and is_first):
        os.kill(os.getpid(), signal.SIGKILL)
    elif kind == "hang":
        time.sleep(3600)
    elif kind == "slow":
        time.sleep(float(os.environ["FAULT_DELAY"]))
    elif kind == "bug":
        raise ValueError("a bug")
    elif kind == "unpicklable":
        error = ValueError("a bug")
        error.lock = threading.Lock()
        raise error


def _on_disk(event, arguments):
    if event not in ("open", "os.rename") or not isinstance(path := arguments[0], str):
        return
    if not (found := _NAME.search(os.path.basename(path))):
        return
    place, kind = found.groups()
    if event == "os.rename":
        is_due = place == "commit"
    else:
        opener = {".json": "load", ".tmp": "write"}.get(os.path.splitext(path)[1])
        is_due = place == opener and kind in _DISK_ERRORS
    if is_due:
        _strike(found[0], kind)


def _with_faults(stage, name):
    @functools.wraps(stage)
    def faulty(subject, *arguments, **keywords):
        # After `load`, whatever a stage is given holds the title somewhere.
        text = os.path.basename(subject) if isinstance(subject, str) else repr(vars(subject))
        if found := _NAME.search(text):
            place, kind = found.groups()
            is_left_to_disk = place in ("load", "write") and kind in _DISK_ERRORS
            if place in (name, "every") and not is_left_to_disk:
                _strike(found[0], kind)
        return stage(subject, *arguments, **keywords)

    return faulty


class _StageFinder:
    """Wraps the stages as their module is imported, before anything else can refer to them."""

    @staticmethod
    def find_spec(name, path, target=None):
        if name not in _WRAPPED:
            return None
        spec = PathFinder.find_spec(name, path)
        execute = spec.loader.exec_module

        def execute_and_wrap(module):
            execute(module)
            for function, stage in _WRAPPED[name].items():
                setattr(module, function, _with_faults(getattr(module, function), stage))

        spec.loader.exec_module = execute_and_wrap
        return spec
