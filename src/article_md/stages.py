"""The five stages that every article goes through, however the run is organised."""

import errno
import marshal
from collections.abc import Callable
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any, NamedTuple

from article_md import storage
from article_md.body.choose import Body, choose_body, no_body
from article_md.body.rules import Page
from article_md.document.converted import Document as Document
from article_md.document.converted import document_of
from article_md.document.layout import has_other_source
from article_md.metadata.resolve import Metadata, Resolution, address_of, resolve_fields
from article_md.model.addresses import host_of
from article_md.model.article import (
    MAX_BYTES,
    Article,
    parse_json,
    read_article,
    read_start,
    too_large,
)
from article_md.model.errors import (
    ArticleError,
    CredentialsError,
    OutputUnavailableError,
    TransientError,
)
from article_md.model.options import DEFAULTS, Options

# Stores data at an address below a root, and returns the file's fingerprint if it has one yet.
Put = Callable[[str, bytes, str | None], int | None]


class PreviousOutput(NamedTuple):
    """What a previous run wrote for one file. With no `input_sha256`, it must be made again."""

    input_sha256: str | None
    output_path: str
    output_sha256: str | None
    is_superseded: bool


class Loaded:
    """Parsed JSON, or just `unchanged` when an earlier run's output still stands.

    Not a dataclass, because Prefect would walk all of the JSON in one.
    """

    def __init__(self, data: Any, facts: dict[str, Any], unchanged: bool = False) -> None:
        self.data = data
        self.facts = facts
        self.unchanged = unchanged

    def __getstate__(self) -> bytes:
        """Pickle gives up at half the depth that JSON may have. marshal does not."""
        return marshal.dumps(vars(self))

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(marshal.loads(state))


@dataclass(frozen=True)
class Written:
    path: str
    size: int
    sha256: str
    replaced_other_source: bool
    replaced_sha256: str | None = None
    fingerprint: int | None = None  # None if the file was left as it was


def load(path: str, previous: PreviousOutput | None = None) -> Loaded:
    raw = _read_input(path)
    facts = {"input_sha256": sha256(raw).hexdigest(), "input_bytes": len(raw)}
    if previous and previous.input_sha256 == facts["input_sha256"] and _is_intact(previous):
        return Loaded(None, facts, unchanged=True)
    try:
        return Loaded(parse_json(raw), facts)
    except ArticleError as error:
        rejection = ArticleError(error.code, error.cause, facts)
    if rejection.code == "invalid_json" and (start := read_start(raw)):
        rejection = _with_address(rejection, start)
    raise rejection


def validate(loaded: Loaded, options: Options = DEFAULTS) -> Article:
    article = read_article(loaded.data, options.extractor)
    if options.loaded_site_rules:
        rules = options.loaded_site_rules.for_host(host_of(address_of(article) or ""))
        selected = options.extractor or rules.extractor or article.selected
        article = Article(selected, article.values, article.warnings, rules, article.selected)
    try:
        _check_shape(loaded.data, article, options)
    except ArticleError as error:
        raise _with_address(error, article) from None
    if article.selected != loaded.data.get("selected_extractor"):
        return replace(article, warnings=(*article.warnings, "extractor_overridden"))
    return article


def _check_shape(data: dict[str, Any], article: Article, options: Options) -> None:
    if "articles" in data:
        raise ArticleError("batch_file", "The root has an 'articles' key, so this is a batch")
    if not article.selected:
        declared = data.get("selected_extractor")
        found = "missing" if declared is None else f"{declared!r:.60}"
        raise ArticleError("invalid_extractor", f"selected_extractor is {found}")
    if not isinstance(data.get(article.selected), dict):
        error = no_body(
            "missing_block", f"'{article.selected}' is absent or not an object", article
        )
        if not (options.falls_back and error.facts["usable_extractors"]):
            raise error


def _with_address(error: ArticleError, article: Article) -> ArticleError:
    """A rejection's row names its site, whose rules may one day change the outcome."""
    address = address_of(article)
    facts = {"original_url": address, "host": host_of(address)} if address else {}
    return ArticleError(error.code, error.cause, error.facts | facts)


def resolve(article: Article, options: Options = DEFAULTS) -> Resolution:
    try:
        return resolve_fields(article, options)
    except ArticleError as error:
        fault = error
    try:
        _body(article, Page(), options)
    except ArticleError as error:
        fault = error  # with no body either, that is the fault to report
    raise _with_address(fault, article)


def convert(article: Article, resolution: Resolution, options: Options = DEFAULTS) -> Document:
    metadata = resolution.metadata
    titles = tuple({metadata.title, resolution.untidied_title})
    byline = tuple(metadata.authors), metadata.publish_date or ""
    page = Page(metadata.original_url, titles, metadata.top_image, options.tidies, *byline)
    body = _body(article, page, options)
    if article.rules.drop:
        from article_md.editing.drop import drop_by_rule

        body = drop_by_rule(body, article.rules.drop)
    warnings = dict.fromkeys((*article.warnings, *resolution.warnings, *body.warnings))
    if options.tidies and _subtitle_repeats(metadata, body):
        sources = {name: source for name, source in metadata.sources.items() if name != "subtitle"}
        metadata = replace(metadata, subtitle=None, sources=sources)
        warnings["tidy_subtitle_repeat"] = None
    return document_of(metadata, tuple(warnings), body, options)


def _body(article: Article, page: Page, options: Options) -> Body:
    if not options.curate:
        return choose_body(article, page, options)
    from article_md.editing.curate.body import curate_body

    return curate_body(article, page, options)


def _subtitle_repeats(metadata: Metadata, body: Body) -> bool:
    from article_md.editing.tidy.header import repeats_opening

    return repeats_opening(metadata.subtitle or "", metadata.title, body.converted.text)


def write(
    document: Document,
    path: str,
    root: str | None = None,
    dry_run: bool = False,
    put: Put | None = None,
) -> Written:
    data = document.markdown.encode()
    fingerprint = None
    try:
        existing = _read_output(path)
        if existing != data and not dry_run:
            fingerprint = (put or storage.at(path).write)(path, data, root)
    except OSError as error:
        raise write_error(path, error) from None
    written = Written(path, len(data), sha256(data).hexdigest(), False, None, fingerprint)
    if not existing or existing == data:
        return written
    is_other = has_other_source(existing, data, document.metadata.original_url)
    digest = sha256(existing).hexdigest()
    return replace(written, replaced_other_source=is_other, replaced_sha256=digest)


def write_error(path: str, error: OSError) -> ArticleError:
    kind = _kind_of(error)
    if kind is ArticleError and storage.is_unavailable(error):
        kind = OutputUnavailableError
    return kind("write_error", f"Cannot write {path}: {storage.reason(error)}")


def _kind_of(error: OSError) -> type[ArticleError]:
    if storage.has_bad_credentials(error):
        return CredentialsError
    return TransientError if storage.is_transient(error) else ArticleError


def _read_input(path: str) -> bytes:
    if "://" in path and not storage.is_remote(path):
        raise ArticleError("input_not_found", "This is a web address, and nothing is fetched")
    try:
        return storage.at(path).read(path, MAX_BYTES)
    except (FileNotFoundError, NotADirectoryError):
        raise ArticleError("input_not_found", "There is no such file") from None
    except OSError as error:
        if error.errno == errno.EFBIG:
            raise too_large() from None
        raise _kind_of(error)("unreadable", f"Cannot read: {storage.reason(error)}") from None


def _read_output(path: str) -> bytes:
    """The target as it stands. One that is absent, or that we may only write, counts as empty."""
    try:
        return storage.at(path).read(path)
    except (FileNotFoundError, PermissionError):
        return b""


def _is_intact(previous: PreviousOutput) -> bool:
    if previous.is_superseded:
        return True
    try:
        return sha256(_read_output(previous.output_path)).hexdigest() == previous.output_sha256
    except OSError:
        return False
