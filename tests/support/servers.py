"""Real servers on loopback, each stopped by the block that started it."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
import pytest

BIN = Path(sys.executable).parent
IS_QUICK = bool(os.environ.get("QUICK_TESTS"))


def clean_env(**extra):
    """No telemetry, and none of the user's own Prefect, Dask or AWS settings."""
    foreign = ("PREFECT_", "AWS_", "DASK_", "FSSPEC_")
    env = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
    env |= {"PATH": f"{BIN}{os.pathsep}{env.get('PATH', '')}", "NO_PROXY": "127.0.0.1"}
    env |= {"DO_NOT_TRACK": "1", "PREFECT_SERVER_ANALYTICS_ENABLED": "false"}
    env |= {"AWS_EC2_METADATA_DISABLED": "true"}
    env |= {"AWS_CONFIG_FILE": os.devnull, "AWS_SHARED_CREDENTIALS_FILE": os.devnull}
    return env | {name: str(value) for name, value in extra.items()}


def skip_if_quick():
    """`scripts/test --quick` leaves out what is slow, or starts a server or a browser."""
    if IS_QUICK:
        pytest.skip("it is slow, or needs a server or a browser")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, what, seconds=120, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(pause)
    return found


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
        return True
    return False


@contextmanager
def background(command, env, log=os.devnull, cwd=None):
    """A process in a group of its own, which is ended with all of its children."""
    with open(log, "ab") as output:
        process = subprocess.Popen(
            [str(part) for part in command],
            env=env,
            cwd=cwd,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        yield process
    finally:
        kill_group(process)


def kill_group(process):
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


class PrefectServer(ExitStack):
    """A server that can be killed, and started again on the same port and database."""

    def __init__(self, home, **settings):
        skip_if_quick()
        super().__init__()
        home.mkdir(parents=True, exist_ok=True)
        self.home, self.settings, self.port = home, settings, free_port()
        self.env = clean_env(PREFECT_HOME=home, PREFECT_API_URL=f"http://127.0.0.1:{self.port}/api")

    def start(self):
        env = self.env | {
            "PREFECT_UI_STATIC_DIRECTORY": str(self.home / "ui"),
            "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
            **self.settings,
        }
        command = [BIN / "prefect", "server", "start", "--host", "127.0.0.1", "--port", self.port]
        self.enter_context(background(command, env, self.home / "server.log"))
        wait_for(lambda: is_listening(self.port), "the Prefect server")
        httpx.get(f"{self.env['PREFECT_API_URL']}/health", timeout=60).raise_for_status()

    def kill(self):
        self.close()


@contextmanager
def prefect_server(home, **settings):
    with PrefectServer(home, **settings) as server:
        server.start()
        yield server.env


@contextmanager
def s3_server():
    """moto's server, and dummy credentials for it."""
    skip_if_quick()
    port = free_port()
    with background([BIN / "moto_server", "-H", "127.0.0.1", "-p", port], clean_env()):
        wait_for(lambda: is_listening(port), "the S3 server")
        yield s3_settings(port)


def s3_settings(port):
    return {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": "dummy-access-key",
        "AWS_SECRET_ACCESS_KEY": "dummy-secret-key",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }


class DaskCluster(ExitStack):
    """A scheduler, and workers of one thread each."""

    def __init__(self, env, folder):
        skip_if_quick()
        super().__init__()
        self.env, self.folder, self.workers = env, folder, []
        port = free_port()
        self.address = f"tcp://127.0.0.1:{port}"
        self.scheduler = self._start("scheduler", "--port", port)
        wait_for(lambda: is_listening(port), "the Dask scheduler")

    def _start(self, *arguments, **env):
        loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [BIN / "dask", *arguments, *loopback]
        log = self.folder / "dask.log"
        return self.enter_context(background(command, self.env | env, log, self.folder))

    def add_workers(self, count, **env):
        import distributed

        with distributed.Client(self.address, set_as_default=False) as client:
            wanted = len(client.nthreads()) + count
            options = ["--nthreads", 1, "--local-directory", self.folder]
            self.workers += [
                self._start("worker", self.address, *options, **env) for _ in range(count)
            ]
            client.wait_for_workers(wanted, timeout=120)
