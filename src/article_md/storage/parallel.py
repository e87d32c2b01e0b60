"""Making many requests to a bucket at once, to hide their latency."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_REQUESTS_AT_ONCE = 24


def map_requests(
    call: Callable[[Item], Result], items: Iterable[Item], is_remote: bool = True
) -> list[Result]:
    """Files on disk are taken one by one, which is quicker there."""
    if not is_remote:
        return list(map(call, items))
    with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as threads:
        return list(threads.map(call, items))
