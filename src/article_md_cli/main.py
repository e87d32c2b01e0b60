"""The entry point: parse the arguments, run a command, and turn errors into one line."""

import os
import signal
import sys
from importlib import import_module
from io import TextIOWrapper

from article_md.model.errors import RunError
from article_md.model.text import printable
from article_md_cli.arguments import parse_arguments


def main(argv: list[str] | None = None) -> int:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name that the locale cannot show
    arguments = parse_arguments(argv)
    try:
        module = import_module(f"article_md_cli.{arguments.command.replace('-', '_')}")
        status: int = module.main(arguments)
        sys.stdout.flush()
    except RunError as error:
        print(f"article-md: {printable(str(error))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    return status
