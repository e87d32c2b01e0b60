"""Every command's arguments."""

import os
from argparse import SUPPRESS, Action, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from typing import Any, Literal, get_args, get_origin
from zoneinfo import ZoneInfo

from article_md.run.config import DEFAULT_FILE
from article_md.run.parameters import About, Declaration, Group, RunParameters, declarations

RUN_FLAGS: dict[str, tuple[str, ...]] = {
    group: tuple(declared.name for declared in declarations() if declared.about.group is group)
    for group in Group
}
_DOCUMENT_FLAGS: dict[str, tuple[str, ...]] = {
    group: RUN_FLAGS[group] for group in (Group.CONTENT, Group.LAYOUT)
}
_DECLARED = {declared.name: declared for declared in declarations()}
_ABOUT_CONFIG = (
    f"the settings file (default: {DEFAULT_FILE}, if it is here). "
    "A flag outranks it, and --no-NAME switches off what it sets"
)
_TABLE_ENDINGS = (".parquet", ".jsonl", ".jsonl.gz")


class _ShowVersion(Action):
    """Looks the version up only when asked, which keeps `convert` quick."""

    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> None:
        from article_md.version import converter_version

        print(parser.prog, converter_version())
        parser.exit()


def parse_arguments(argv: list[str] | None) -> Namespace:
    parser = _parser()
    arguments = parser.parse_args(argv)
    if arguments.command == "report" and arguments.failures and not arguments.csv:
        parser.error("--failures limits the CSV. Give --csv FILE too.")
    if arguments.config is None and not arguments.no_config and os.path.lexists(DEFAULT_FILE):
        arguments.config = DEFAULT_FILE
    if arguments.config is None:
        if arguments.command in ("run", "serve") and "manifest" not in arguments:
            parser.error(f"Give a MANIFEST, or name one in {DEFAULT_FILE}.")
        if arguments.command in ("split", "extract") and "output_dir" not in arguments:
            parser.error(f"Give --output-dir, or name the manifest folder in {DEFAULT_FILE}.")
    return arguments


def _parser() -> ArgumentParser:
    parser = ArgumentParser(prog="article-md", description="Turn crawled articles into Markdown.")
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str) -> ArgumentParser:
        parser = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        settings = parser.add_mutually_exclusive_group()
        settings.add_argument("--config", metavar="FILE", help=_ABOUT_CONFIG)
        settings.add_argument("--no-config", action="store_true", help="read no settings file")
        return parser

    convert = command("convert", "Convert one article.")
    convert.usage = "%(prog)s ARTICLE.json [options]"
    convert.add_argument("article", metavar="ARTICLE.json", help="- reads standard input")
    convert.add_argument(
        "-o", "--output", metavar="OUT.md", help="- prints it (default: ARTICLE.md beside it)"
    )
    convert.add_argument("--explain", action="store_true", help="say why the document is as it is")
    _add_groups(convert, _DOCUMENT_FLAGS)

    split = command("split", "Turn batches of articles into one file per article.")
    split.add_argument(
        "batches",
        metavar="BATCH",
        nargs="+",
        help="JSON or JSON Lines, plain or gzipped; - reads standard input",
    )
    extract = command("extract", "Turn saved pages and WARC files into one file per article.")
    extract.add_argument(
        "pages", metavar="PAGES", nargs="+", help="an HTML or WARC file, or a folder of them"
    )
    for writer in (split, extract):
        writer.add_argument(
            "--output-dir",
            metavar="DIR",
            default=SUPPRESS,
            help="where the files go (default: the settings file's manifest folder)",
        )
    extract.add_argument(
        "--workers",
        metavar="N",
        type=_number(int, _DECLARED["workers"].about),
        help="the number of processes (default: one for each core)",
    )
    extract.add_argument(
        "--page-timeout",
        metavar="SECONDS",
        type=_number(float, _DECLARED["file_timeout"].about),
        default=60,
        help="give up on a page after this long (default: %(default)s)",
    )

    run = command("run", "Convert every article of a manifest, and write a report.")
    _add_run_options(run)
    run.add_argument("--no-prefect", action="store_true", help="same results, with no server")
    run.add_argument("--json", action="store_true", help="print only the run's row, as JSON")

    serve = command("serve", "Serve a deployment, to run on a schedule or from the Prefect UI.")
    serve.add_argument("--cron", metavar="EXPR", help="the schedule, such as '0 6 * * *'")
    serve.add_argument("--timezone", metavar="TZ", type=_zone, default="UTC", help="default: UTC")
    serve.add_argument("--name", default="article-md", help="the deployment's name (%(default)s)")
    _add_run_options(serve)

    report = command("report", "Show a run and the trend, or export them.")
    _add_report_dir(report)
    report.add_argument("--run", metavar="RUN_ID", help="a run's id or name (default: the latest)")
    report.add_argument("--html", metavar="FILE", help="write a self-contained page with charts")
    report.add_argument("--csv", metavar="FILE", help="write the run's rows, for a spreadsheet")
    report.add_argument(
        "--failures", action="store_true", help="limit the CSV to rejected and failed rows"
    )

    export = command("export", "Write the live documents as one table, for search or analysis.")
    _add_report_dir(export)
    export.add_argument(
        "--to", metavar="FILE", required=True, type=_table, help=", ".join(_TABLE_ENDINGS)
    )
    export.add_argument(
        "--since", metavar="RUN_ID", help="only what changed or went after this run or cursor"
    )
    export.add_argument("--ready-only", action="store_true", help="leave out what needs review")
    export.add_argument(
        "--by-article", action="store_true", help="one record for each article, under its id"
    )
    export.add_argument("--json", action="store_true", help="print the counts and the next cursor")

    history = command("history", "Show an article's versions, and the words that changed.")
    history.add_argument("address", metavar="ADDRESS", help="its address, its id or its document")
    _add_report_dir(history, "--report-dir")
    form = history.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print the versions, documents included")
    form.add_argument("--show", metavar="VERSION", help="print that version's document")

    suggest = command("suggest-rules", "Suggest site rules for what each site repeats.")
    _add_report_dir(suggest)
    suggest.add_argument("--to", metavar="FILE", help="a new file (default: print them)")

    review = command("review", "Read, approve and correct the documents in a browser.")
    _add_report_dir(review)
    review.add_argument("--port", metavar="N", type=int, default=0, help="default: any free one")
    review.add_argument("--no-browser", action="store_true", help="only print the address")
    return parser


def _add_report_dir(parser: ArgumentParser, name: str = "report_dir") -> None:
    form: dict[str, Any] = {"metavar": "REPORT_DIR", "nargs": "?"}
    parser.add_argument(
        name,
        default=SUPPRESS,
        help=f"a folder or s3:// address (default: {RunParameters.report_dir})",
        **({"metavar": "DIR"} if name.startswith("--") else form),
    )
    parser.add_argument(
        "--output-dir",
        metavar="DIR",
        default=SUPPRESS,
        help="the archive's documents, if several archives share the report folder",
    )


def _add_run_options(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [MANIFEST] [options]"
    about = _DECLARED["manifest"].about.help
    parser.add_argument("manifest", metavar="MANIFEST", nargs="?", default=SUPPRESS, help=about)
    _add_groups(parser, RUN_FLAGS)


def _add_groups(parser: ArgumentParser, groups: dict[str, tuple[str, ...]]) -> None:
    for title, names in groups.items():
        group = parser.add_argument_group(title)
        for name in names:
            _add_flag(group, _DECLARED[name])


def _add_flag(parser: Any, declared: Declaration) -> None:
    """A parameter's flag and its --no- form. Left out, it sets nothing, so the settings can."""
    name, kind, default, about = declared.name, declared.kind, declared.default, declared.about
    details: dict[str, Any] = {"metavar": about.metavar}
    if kind is bool:
        details = {"action": "store_true"}
    elif get_origin(kind) is Sequence:
        details["action"], default = "append", []
    elif get_origin(kind) is Literal:
        details["choices"] = get_args(kind)
    elif about.minimum is not None:
        details["type"] = _number(kind, about)
    flag = name.replace("_", "-")
    summary = f"{about.help} Default: {default}." if default else about.help
    parser.add_argument(f"--{flag}", default=SUPPRESS, help=summary, **details)
    if not default:
        switch_off = {"action": "store_const", "const": default, "dest": name}
        parser.add_argument(f"--no-{flag}", default=SUPPRESS, help=SUPPRESS, **switch_off)


def _number(kind: type, about: About) -> Callable[[str], Any]:
    def number(text: str) -> Any:
        if not about.allows(value := kind(text)):
            raise ArgumentTypeError(f"must be {about.bounds}")
        return value

    return number


def _table(name: str) -> str:
    if not name.lower().endswith(_TABLE_ENDINGS):
        raise ArgumentTypeError(f"must end in one of {', '.join(_TABLE_ENDINGS)}")
    return name


def _zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        raise ArgumentTypeError(f"{name!r} is not a time zone such as America/Sao_Paulo") from None
