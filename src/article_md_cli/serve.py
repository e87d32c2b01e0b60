"""`article-md serve`: a deployment that runs on a schedule or from the UI."""

from argparse import Namespace

from article_md_cli.settings import read_settings
from article_md_flows.launch import serve_flow


def main(arguments: Namespace) -> int:
    serve_flow(
        read_settings(arguments).parameters(), arguments.name, arguments.cron, arguments.timezone
    )
    return 0
