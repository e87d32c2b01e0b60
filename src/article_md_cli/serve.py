"""`article-md serve`: a deployment that runs on a schedule or from the UI."""

from argparse import Namespace

from article_md_cli.settings import current_settings, read_settings
from article_md_flows.serving import serve_flow


def main(arguments: Namespace) -> int:
    read_settings(arguments).parameters()  # its faults come before the server's
    serve_flow(
        arguments.name, arguments.cron, arguments.timezone, lambda: current_settings(arguments)
    )
    return 0
