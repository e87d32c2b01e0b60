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
    """Map a function over files: side by side in a bucket, and one by one on disk."""
    if not is_remote:
        return list(map(call, items))
    with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as threads:
        return list(threads.map(call, items))
