"""`article-md convert`: one article, with no Prefect and no report."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import redirect_stdout, suppress

from article_md import stages, storage
from article_md.archive.protection import Occupant, action_for
from article_md.inputs.naming import with_md
from article_md.model.article import MAX_BYTES, parse_json
from article_md.model.codes import DOUBTS, MEANINGS
from article_md.model.document import Document
from article_md.model.errors import ArticleError, RunError
from article_md.model.metadata import Resolution
from article_md.model.options import LoadedOptions
from article_md.model.rules import NO_RULES
from article_md.model.text import printable
from article_md.run.parameters import RunParameters
from article_md_cli.explain import explain_body, explain_fields
from article_md_cli.settings import read_settings

_STANDARD_STREAM = "-"


def main(arguments: Namespace) -> int:
    source = arguments.article
    if source != _STANDARD_STREAM and os.path.isdir(source):
        raise RunError(f"{source} is a folder. To convert all of it, use `article-md run`.")
    target = arguments.output or (source if source == _STANDARD_STREAM else with_md(source))
    for address in (source, target):
        storage.check_address(address)
    if target.endswith("/") or (target != _STANDARD_STREAM and os.path.isdir(target)):
        if source == _STANDARD_STREAM:
            raise RunError(f"{target} is a folder. Give -o the name of a file.")
        target = os.path.join(target, with_md(os.path.basename(source)))
    options = RunParameters.from_form(read_settings(arguments).values).options
    try:
        _convert(source, target, options, arguments.explain, is_told=bool(arguments.output))
    except ArticleError as error:
        name = "standard input" if source == _STANDARD_STREAM else source
        raise RunError(f"{name}: {error.code}: {error}") from None
    return 0


def _convert(
    source: str, target: str, options: LoadedOptions, explain: bool, is_told: bool
) -> None:
    # When the document goes to standard output, nothing else may.
    notes = sys.stderr if target == _STANDARD_STREAM else sys.stdout
    if source == _STANDARD_STREAM:
        loaded = stages.Loaded(parse_json(sys.stdin.buffer.read(MAX_BYTES + 1)), {})
    else:
        loaded = stages.load(storage.place(source))
    article = stages.validate(loaded, options)
    resolution = stages.resolve(article, options)
    document = None
    try:
        with redirect_stdout(sys.stderr):  # for what a step prints
            document = stages.convert(article, resolution, options)
    finally:
        if explain:
            print(explain_fields(resolution, document), file=notes)
    if explain:
        print(explain_body(article, document), file=notes)

    if not explain:
        for line in _cautions(resolution, document):
            print(f"Warning: {printable(line)}", file=sys.stderr)

    if target == _STANDARD_STREAM:
        sys.stdout.buffer.write(document.markdown.encode())
        return
    if _is_same_file(source, target):
        raise RunError(f"The output would replace the input, {source}. Name another with -o.")
    if not is_told:
        _check_replacing(target, document)
    stages.write(document, storage.place(target))
    warnings = f" (warnings: {', '.join(document.warnings)})" if document.warnings else ""
    print(f"Wrote {printable(target)}{warnings}")


def _check_replacing(target: str, document: Document) -> None:
    """Refuse to replace another file at the default name, as a run would."""
    address = storage.place(target)
    try:
        with suppress(OSError):  # it is absent, or the write names the fault
            action_for(Occupant(storage.at(address).read(address)), document, {}, NO_RULES, False)
    except ArticleError as refusal:
        raise RunError(f"{target} {refusal.cause}. To replace it, give it as -o.") from None


def _cautions(resolution: Resolution, document: Document) -> Iterator[str]:
    """In words, what the document may lack or have wrong."""
    if "unparsed_date" in document.warnings and not document.metadata.publish_date:
        for field, source, why in resolution.losers:
            if field == "publish_date" and why != "absent":
                yield f"The document has no date. {source}: {why}."
    for code in document.warnings:
        if code in DOUBTS or code == "wrong_type":
            yield f"{MEANINGS[code]} ({code})"


def _is_same_file(source: str, target: str) -> bool:
    with suppress(OSError):
        return os.path.samefile(source, target)
    return storage.place(source) == storage.place(target)
