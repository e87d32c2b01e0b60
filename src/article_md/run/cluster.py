"""A Dask cluster as a run's workers."""

import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import partial

import distributed

from article_md.model.errors import RunError
from article_md.run import cluster_host
from article_md.run.plan import Plan
from article_md.run.record import Run
from article_md.version import converter_version

CONNECT_SECONDS = 5
# An adaptive cluster starts its workers only once it has work.
_WAIT_FOR_WORKERS = 120
_WAIT_AFTER_STOP = 10
_SECONDS_BETWEEN_COUNTS = 1
_SECONDS_BETWEEN_ASKING = 3

Connect = Callable[[str], AbstractContextManager[distributed.Client]]


def plain_client(address: str) -> distributed.Client:
    return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)


@contextmanager
def cluster_for(run: Run, plan: Plan, connect: Connect = plain_client) -> Iterator["Cluster"]:
    address = run.parameters.dask_address or ""
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # we name each fault ourselves
    with ExitStack() as stack:
        try:
            client = stack.enter_context(connect(address))
        except (OSError, ValueError, TypeError) as error:
            raise RunError(_why_not_connected(address, error)) from None
        cluster = Cluster(client, run, plan)
        stack.callback(cluster.release)
        cluster.check_hosts()
        yield cluster


def _why_not_connected(address: str, error: Exception) -> str:
    if isinstance(error, TypeError) and address.startswith(("tls://", "wss://")):
        return (
            f"{address} needs TLS settings. Set DASK_DISTRIBUTED__COMM__TLS__CA_FILE, "
            "and …__TLS__CLIENT__CERT and …__TLS__CLIENT__KEY likewise."
        )
    return (
        f"No Dask scheduler answers at {address}. Check the address, "
        "and that `dask scheduler` runs there."
    )


class Cluster:
    # Setting up a Prefect task on a Dask worker costs as much as converting a hundred files.
    smallest_chunk = 600

    def __init__(self, client: distributed.Client, run: Run, plan: Plan) -> None:
        self.client = client
        self._stop = run.stop
        self._address = run.parameters.dask_address
        self._needs = cluster_host.Needs(
            run=os.urandom(8).hex(),
            converter_version=converter_version(),
            sample_input=plan.readable_input(),
            output_dir=None if plan.settings.dry_run else plan.settings.output_dir,
        )
        self.convert = partial(cluster_host.convert, self._needs)
        self._threads = sum(client.nthreads().values())
        self._has_had_workers = bool(self._threads)
        self._counted_at = self._asked_at = self._saw_workers_at = time.monotonic()
        self._stopped_at: float | None = None

    def check_hosts(self) -> None:
        try:
            problems = self.client.run(cluster_host.problem, self._needs)
        except Exception as error:
            raise RunError(
                f"The Dask workers cannot run article-md ({error!r:.200}). "
                f"Install version {self._needs.converter_version} on each."
            ) from None
        for worker, problem in problems.items():
            if problem:
                raise RunError(f"The Dask worker {worker} {problem}")

    def release(self) -> None:
        with suppress(Exception):  # they may be gone, which is as good
            self.client.run(
                cluster_host.release, self._needs.run, on_error="ignore", callback_timeout=2
            )

    def lanes(self) -> int:
        """Two chunks a thread, so that the next is there when one ends."""
        return 2 * max(self._threads, 1)

    def files_in_hand(self) -> int:
        """Counted now and then. An old count would take in chunks that have come back since."""
        if self._stop.requested or time.monotonic() - self._asked_at < _SECONDS_BETWEEN_ASKING:
            return 0
        counts = {}
        with suppress(Exception):  # only the progress suffers
            counts = self.client.run(
                cluster_host.files_in_hand, self._needs.run, on_error="ignore", callback_timeout=1
            )
        self._asked_at = time.monotonic()
        return sum(counts.values())

    def check(self) -> None:
        now = time.monotonic()
        if self._stop.requested and self._stopped_at is None:
            self._stopped_at = now
            self.release()
        if self._stopped_at and (now - self._stopped_at > _WAIT_AFTER_STOP or not self._threads):
            raise RunError("The Dask workers did not stop.")
        if self.client.status != "running" or not self._count_threads(now):
            raise RunError(f"The Dask scheduler at {self._address} went away. Run again.")
        if now - self._saw_workers_at > _WAIT_FOR_WORKERS:
            raise RunError(
                f"The Dask cluster at {self._address} has had no workers for two minutes. "
                "Start some, and run again."
            )

    def _count_threads(self, now: float) -> bool:
        """Returns whether the scheduler answered."""
        if now - self._counted_at > _SECONDS_BETWEEN_COUNTS:
            try:
                self._threads, self._counted_at = sum(self.client.nthreads().values()), now
            except OSError:
                return False
        if self._threads:
            self._saw_workers_at, self._has_had_workers = now, True
        return True

    def was_killed(self, error: BaseException) -> bool:
        """Dask itself sends a lost worker's chunk to another, a few times."""
        return isinstance(error, distributed.KilledWorker | TimeoutError)

    def may_have_worked(self) -> bool:
        return self._has_had_workers
