"""Making documents again after a decision, with small runs in a thread of their own."""

import threading
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial

import pyarrow.compute as pc

from article_md import storage
from article_md.archive.input_state import IDENTITY
from article_md.archive.rows import GONE, Row
from article_md.archive.shard_memory import remembering_shards
from article_md.engine.process import ProcessPool
from article_md.engine.stop import Stop
from article_md.engine.worker import Worker, rehearse
from article_md.model.errors import RunError
from article_md.review.desk import Desk, Reading
from article_md.run.parameters import RunParameters
from article_md.run.plain import run_without_prefect
from article_md.run.rules import RuleColumns
from article_md.run.watcher import WAITING, Watcher

Inputs = dict[str, list[str]]  # paths, by their input root

_INPUTS_AT_ONCE = 200  # so that the next decision does not wait long
_NO_INPUTS = ["#"]  # a run with none still settles what needs no conversion


class Applier(Watcher):
    """Makes documents again after decisions: the decided article first, and then any others."""

    origin = {"is_review": True}  # noqa: RUF012

    def __init__(self, desk: Desk) -> None:
        self.fault = ""  # why the last run failed
        self.message = ""  # of the last decision's run, such as the copies that a takedown leaves
        self.is_locked_out = False
        self._desk = desk
        self._pool = ProcessPool()
        self._stop = Stop()  # of the run in hand
        self._changed = threading.Condition()
        self._decided = deque[Callable[[], object]]()
        self._rest = deque[Callable[[], object]]()
        self._is_closing = False
        self._held = ExitStack()
        self._thread = threading.Thread(target=self._work)

    def __enter__(self) -> "Applier":
        self._pool.warm_up(1)
        self._held.enter_context(remembering_shards())
        self.catch_up()
        self._rest.append(self._warm_up)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._is_closing = True
            self._stop.cancel("The review was closed.")
            self._changed.notify_all()
        self._thread.join()
        self._pool.close()
        self._held.close()

    @property
    def has_unapplied_decisions(self) -> bool:
        return bool(self._decided)

    @property
    def is_busy(self) -> bool:
        return bool(self._decided or self._rest)

    def apply(self, inputs: Inputs, patience: float) -> None:
        """Apply the saved rules.

        Returns when done, when a run has the archive, or after so many seconds.
        """
        with self._changed:
            self._decided.append(partial(self._run_decided, inputs))
            self.catch_up()
            self._changed.wait_for(lambda: not self._decided or self.is_locked_out, patience)

    def catch_up(self) -> None:
        with self._changed:
            self._rest = deque([self._plan_the_rest])
            self._changed.notify_all()

    def began(self, stop: Stop) -> None:
        with self._changed:
            self._stop = stop
            if self._is_closing:
                stop.cancel("The review was closed.")

    def step(self, activity: str, entries: object = ()) -> None:
        with self._changed:
            self.is_locked_out = activity == WAITING
            self._changed.notify_all()

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self.is_busy or self._is_closing)
                if self._is_closing:
                    return
                jobs = self._decided or self._rest
            try:
                jobs[0]()
            except Exception as error:
                self.fault = str(error) if isinstance(error, RunError) else repr(error)
            with self._changed:
                jobs.popleft()
                self._changed.notify_all()

    def _warm_up(self) -> None:
        """Load what a conversion needs, here and in the worker, before an editor waits for it."""
        reading = self._desk.read()
        is_small = (pc.field("status") == "converted") & (pc.field("input_bytes") < 2**20)
        for known in reading.catalog.inputs.where(is_small, ["input_path"]).slice(0, 1).to_pylist():
            arguments = reading.documents.input_of(known), reading.options
            with suppress(RunError), self._pool.borrow() as process:
                list(process.run(Stop(), RunParameters.file_timeout, Worker.rehearse, *arguments))
                rehearse(*arguments)

    def _plan_the_rest(self) -> None:
        rest, reading = self._rest, self._desk.read()
        for root, paths in inputs_of(_outdated(reading), reading).items():
            for start in range(0, len(paths), _INPUTS_AT_ONCE):
                rest.append(partial(self._run, {root: paths[start : start + _INPUTS_AT_ONCE]}))
        head, rules = reading.catalog.head, reading.rules
        if rules.decisions() != head.decisions or not rules.takedowns().issubset(head.cleared):
            rest.append(partial(self._run, {}))

    def _run_decided(self, inputs: Inputs) -> None:
        self.message = self._run(inputs)

    def _run(self, inputs: Inputs) -> str:
        """Returns any warnings."""
        self.fault = message = ""
        for root, paths in (inputs or {"": _NO_INPUTS}).items():
            parameters = replace(self._desk.parameters, input_root=root, paths=paths)
            row = run_without_prefect(parameters, self, self._pool).run
            if row["state"] == "Failed":
                self.fault = row["message"]
            else:
                message = row.get("message", message)
        return message


def inputs_of(rows: Iterable[Row], reading: Reading) -> Inputs:
    """The inputs that are still there. One that lost its name to another is left to a whole run."""
    roots = {
        reading.documents.input_of(known): reading.documents.root_of(known)
        for known in rows
        if known["status"] != GONE and known["error_code"] != "output_collision"
    }
    inputs = defaultdict[str, list[str]](list)
    for (path, root), seen in zip(roots.items(), storage.fingerprints(list(roots)), strict=True):
        if seen != storage.ABSENT and path.splitlines() == [path]:
            inputs[root].append(path)
    return inputs


def _outdated(reading: Reading) -> list[Row]:
    """The inputs whose rules have changed, and those that have taken a kept version."""
    wanted = ["input_path", "input_root", "status", "error_code"]
    is_outdated = pc.coalesce(pc.field("site_rules"), "") != pc.field("rules_now")
    is_outdated &= (pc.field("status") != "superseded") | pc.field("error_code").is_valid()
    is_outdated |= pc.field("converter_version").is_null()
    rules, columns = RuleColumns(reading.rules), [*wanted, *IDENTITY]
    shards = reading.catalog.inputs.scan([*columns, "site_rules", "converter_version"])
    found = (rules.added_to(shard).filter(is_outdated).select(wanted) for shard in shards)
    return [known for shard in found for known in shard.to_pylist()]
