"""Extracting a stream of pages in worker processes, with only a few pages in memory."""

from collections.abc import Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, as_completed, wait
from contextlib import closing

from article_md.engine.process import ProcessPool, WorkerLostError
from article_md.engine.stop import Stop
from article_md.extract.article import Outcome, extract_page
from article_md.extract.found import Bad, Page


def extract_all(
    pages: Iterable[Page], folder: str, workers: int, timeout: float
) -> Generator[Outcome, None, None]:
    """Extract pages in worker processes. Outcomes come as they are ready, in any order."""
    stop, pool = Stop(), ProcessPool()

    def extract(page: Page) -> Outcome:
        with pool.borrow() as process:
            try:
                sent: list[Outcome] = list(process.run(stop, timeout, extract_page, page, folder))
            except WorkerLostError as lost:
                if lost.error.code != "timeout":
                    return Bad(page.place, "The worker process died. Check the machine's memory")
                return Bad(page.place, f"It took more than {timeout:g} s. See --page-timeout")
        return sent[0]

    with closing(pool), ThreadPoolExecutor(workers) as threads, stop.on_error():
        pending: set[Future[Outcome]] = set()
        for page in pages:
            pending.add(threads.submit(extract, page))
            if len(pending) > 2 * workers:
                done, pending = wait(pending, return_when=FIRST_COMPLETED)
                yield from (future.result() for future in done)
        yield from (future.result() for future in as_completed(pending))
