"""`article-md run`: a whole manifest, through the flow or without Prefect."""

import atexit
import gc
import logging
import os
import signal
import threading
from argparse import Namespace

from article_md.archive.summary import RunSummary
from article_md.engine.stop import raise_signalled
from article_md.model.errors import RunError
from article_md.run.parameters import RunParameters
from article_md_cli.settings import read_settings
from article_md_cli.terminal import Terminal

_PREFECT_DEFAULTS = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    # The logs still reach the UI. The terminal gets a progress bar and a summary.
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
    "PREFECT_LOGGING_INTERNAL_LEVEL": "CRITICAL",
}
# Seconds to wait for Prefect once the report is written. It would call a lost server for minutes.
_PATIENCE, _PATIENCE_WHEN_CANCELLED = 15, 3.5


def main(arguments: Namespace) -> int:
    terminal = (Terminal if arguments.no_prefect else _ImpatientTerminal)(arguments.json)
    run = _run_here if arguments.no_prefect else _run_as_flow
    signal.signal(signal.SIGTERM, raise_signalled)
    # Imports make objects that last, which the collector would scan over and over, and at exit.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    try:
        run(read_settings(arguments).parameters(), terminal)
    except KeyboardInterrupt:
        terminal.ended_without_report("Cancelled", "Stopped before it began a report.")
        raise
    except Exception as error:
        terminal.ended_without_report("Failed", str(error) or repr(error))
        raise
    return terminal.exit_status


def _run_here(parameters: RunParameters, terminal: Terminal) -> None:
    from article_md.run.plain import run_without_prefect

    run_without_prefect(parameters, terminal)


def _run_as_flow(parameters: RunParameters, terminal: Terminal) -> None:
    for name, value in _PREFECT_DEFAULTS.items():
        os.environ.setdefault(name, value)  # before Prefect reads its settings, on import
    from article_md_flows.launch import run_flow

    logging.raiseExceptions = False  # a log line that cannot be delivered is no news
    message = run_flow(parameters, terminal)
    if not terminal.has_finished:
        raise RunError(terminal.refusal or message)


class _ImpatientTerminal(Terminal):
    """Ends the process soon after the summary, whether or not Prefect has."""

    def finished(self, summary: RunSummary) -> None:
        super().finished(summary)
        is_cancelled = summary.run["state"] == "Cancelled"
        patience = _PATIENCE_WHEN_CANCELLED if is_cancelled else _PATIENCE
        deadline = threading.Timer(patience, self._leave)
        deadline.daemon = True
        deadline.start()

    def _leave(self) -> None:
        self.note("The Prefect server may have missed the end of this run.")
        os._exit(self.exit_status)
