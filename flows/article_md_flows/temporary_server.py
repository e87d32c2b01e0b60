"""Prefect's temporary server, in a process that ends with ours and keeps out of the terminal.

Prefect's own launcher shares our terminal and process group. So it prints tracebacks at exit,
dies on Ctrl-C before the run can record its state, and outlives a killed run.
"""

import fcntl
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import httpx

from article_md.model.errors import RunError

_START_SECONDS = 180
_STOP_SECONDS = 1.5


@contextmanager
def temporary_server(home: os.PathLike[str]) -> Iterator[str]:
    """Yield the API's address. The database is the usual one in the Prefect home folder."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/api"
        os.makedirs(home, exist_ok=True)
        # Two servers that set up one new database at the same moment would both fail.
        lock = os.open(home, os.O_RDONLY)
        with suppress(OSError):
            fcntl.flock(lock, fcntl.LOCK_EX)
        server = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(listener.fileno())],
            pass_fds=[listener.fileno()],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    try:
        try:
            httpx.get(f"{url}/health", timeout=_START_SECONDS, trust_env=False).raise_for_status()
        except httpx.HTTPError:
            raise RunError(
                "Prefect's temporary server did not start. "
                "Run `prefect server start` to see why, or use --no-prefect."
            ) from None
        finally:
            os.close(lock)
        yield url
    finally:
        server.terminate()
        with suppress(subprocess.TimeoutExpired):
            server.wait(_STOP_SECONDS)
        server.kill()
        server.communicate()


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def _serve(descriptor: int) -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    import uvicorn
    from prefect.server.api.server import create_app

    server = uvicorn.Server(uvicorn.Config(create_app(ephemeral=True, final=True), lifespan="on"))
    server.run([socket.socket(fileno=descriptor)])


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
