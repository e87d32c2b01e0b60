"""`article-md review`: the review app, for the person who starts it."""

import secrets
import signal
import socket
import threading
import webbrowser
from argparse import Namespace
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

import uvicorn

from article_md.engine.stop import raise_signalled
from article_md.model.errors import RunError
from article_md.model.text import printable
from article_md.review.app import Review
from article_md.review.applier import Applier
from article_md.review.desk import Desk
from article_md.review.guard import Guard
from article_md_cli.reading import open_for_reading, warn
from article_md_cli.settings import current_settings


def main(arguments: Namespace) -> int:
    desk = Desk(open_for_reading(arguments), current_settings(arguments).values, warn)
    desk.read()  # a fault in the rules is better told here than in the browser
    signal.signal(signal.SIGTERM, raise_signalled)
    with _listen(arguments.port) as listener, Applier(desk) as applier:
        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        address = f"http://127.0.0.1:{port}/?token={token}"
        print(f"Review at {address}")
        print(f"Decisions are saved in {printable(desk.rules_path)}. Ctrl-C stops.", flush=True)
        app = Guard(Review(desk, applier, token).app(), port, token)
        config = uvicorn.Config(app, log_level="warning", lifespan="off", ws="none")
        with TemporaryDirectory(prefix="article-md-review-") as private:
            if not arguments.no_browser:
                _open_browser(address, Path(private))
            uvicorn.Server(config).run([listener])
    return 0


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        raise RunError(f"Cannot listen on port {port} ({error}). Give another --port.") from None


def _open_browser(address: str, private: Path) -> None:
    """Open the address through a file, since other users can read a browser's command line."""
    page = private / "review.html"
    page.write_text(f'<meta http-equiv="refresh" content="0; url={escape(address)}">')
    threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()
