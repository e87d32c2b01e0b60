"""The five stages that every article goes through, however the run is organised."""

import errno
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial
from hashlib import sha256
from typing import Any

from article_md import storage
from article_md.body.rules import Page
from article_md.document.layout import lay_out
from article_md.metadata.dates import date_in_path, is_in_the_future, read_crawl_time
from article_md.metadata.identity import identifying_address
from article_md.metadata.resolve import Resolver, address_of, resolve_fields
from article_md.model.addresses import address_id, host_of
from article_md.model.article import (
    MAX_BYTES,
    Article,
    kept_fields,
    parse_json,
    read_article,
    read_start,
    too_large,
)
from article_md.model.body import Body
from article_md.model.document import Content, Layout, verdict_of, version_of
from article_md.model.document import Document as Document
from article_md.model.errors import (
    ArticleError,
    CredentialsError,
    ExcludedError,
    OutputUnavailableError,
    TransientError,
)
from article_md.model.metadata import Metadata, Resolution
from article_md.model.options import DEFAULTS, LoadedOptions, Options
from article_md.model.packing import GZIP_ERRORS, unpack
from article_md.model.rules import SiteRules
from article_md.options import load_options

_MOMENT = timedelta(microseconds=1)


class Loaded:
    """Parsed JSON, and `facts` about its file. `crawled_at` is for one that does not say.

    Not a dataclass, because Prefect would walk all of the JSON in one.
    """

    def __init__(
        self, data: Any, facts: dict[str, Any], crawled_at: datetime | None = None
    ) -> None:
        self.data = data
        self.facts = facts
        self.crawled_at = crawled_at


@dataclass(frozen=True)
class Written:
    path: str
    size: int
    sha256: str


def load(path: str, name: str = "", seen: tuple[str | None, datetime] | None = None) -> Loaded:
    """Read and parse an input. A date in its `name` below the root outranks one further up.

    For a known input it also gives the digest that it had, and the time of that content.
    """
    raw, modified_at = _read_input(path)
    digest, modified_at = sha256(raw).hexdigest(), min(modified_at, datetime.now(UTC))
    if seen:  # a file that is rewritten in place is a later crawl, whatever time it was given
        is_as_seen = seen[0] == digest or _was_packed_from(seen[0], raw)
        modified_at = seen[1] if is_as_seen else max(modified_at, seen[1] + _MOMENT)
    crawled_at = date_in_path(name) or date_in_path(path) or modified_at
    facts = {"input_sha256": digest, "input_bytes": len(raw), "modified_at": modified_at}
    try:
        return Loaded(parse_json(raw), facts, crawled_at)
    except ArticleError as error:
        rejection = ArticleError(error.code, error.cause, facts)
    if rejection.code == "invalid_json" and (start := read_start(raw)):
        rejection = _with_identity(rejection, _identified(start, crawled_at))
    raise rejection


def validate(loaded: Loaded, options: Options | LoadedOptions = DEFAULTS) -> Article:
    loaded_options = load_options(options)
    options = loaded_options.options
    article = _identified(read_article(loaded.data, options.extractor), loaded.crawled_at)
    if loaded_options.rules:
        article = _with_rules(article, loaded_options.rules, options)
    try:
        _check_shape(loaded.data, article, options)
    except ArticleError as error:
        raise _with_identity(error, article) from None
    if options.keep_field:
        article = replace(article, fields=kept_fields(loaded.data, options.keep_field))
    if article.selected != loaded.data.get("selected_extractor"):
        return replace(article, warnings=(*article.warnings, "extractor_overridden"))
    return article


def _identified(article: Article, crawled_at: datetime | None) -> Article:
    """The article with its address, its ids and the time of its crawl."""
    if written := article.text("crawled_at").strip():
        own = read_crawl_time(written)
        if own and not is_in_the_future(own):
            crawled_at = own
        else:
            warning = "future_crawl_time" if own else "unparsed_date"
            article = replace(article, warnings=(*article.warnings, warning))
    address = address_of(article)
    if not address:
        return replace(article, crawled_at=crawled_at)
    canonical = identifying_address(article, address)
    return replace(
        article,
        address=address,
        article_id=address_id(canonical),
        address_id=address_id(address),
        canonical_host=host_of(canonical) if host_of(canonical) != host_of(address) else None,
        crawled_at=crawled_at,
    )


def identity_of(article: Article) -> dict[str, Any]:
    """The report's columns by which rules find an article. They say nothing of its content."""
    names = ("canonical_host", "article_id", "address_id")
    facts = {"host": host_of(article.address or ""), "page_id": article.article_id}
    facts |= {name: getattr(article, name) for name in names}
    return {name: value for name, value in facts.items() if value}


def _with_rules(article: Article, site_rules: SiteRules, options: Options) -> Article:
    ids = article.article_id, article.address_id
    rules = site_rules.for_article(host_of(article.address or ""), ids, article.canonical_host)
    if rules.exclude:
        cause = "The site rules exclude this article or its host"
        raise ExcludedError("excluded", cause, identity_of(article))
    selected = options.extractor or rules.extractor or article.selected
    return replace(article, selected=selected, rules=rules, selected_for_address=article.selected)


def _check_shape(data: dict[str, Any], article: Article, options: Options) -> None:
    if "articles" in data:
        raise ArticleError("batch_file", "The root has an 'articles' key, so this is a batch")
    if not article.selected:
        declared = data.get("selected_extractor")
        found = "missing" if declared is None else f"{declared!r:.60}"
        raise ArticleError("invalid_extractor", f"selected_extractor is {found}")
    if not isinstance(data.get(article.selected), dict):
        from article_md.body.choose import no_body

        error = no_body(
            "missing_block", f"'{article.selected}' is absent or not an object", article
        )
        if not (options.falls_back and error.facts["usable_extractors"]):
            raise error


def _with_identity(error: ArticleError, article: Article) -> ArticleError:
    """A rejection that names its article and site, whose rules may one day change the outcome."""
    facts = identity_of(article) | {
        "original_url": article.address,
        "crawled_at": article.crawled_at,
    }
    known = {name: value for name, value in facts.items() if value}
    return ArticleError(error.code, error.cause, error.facts | known)


def resolve(article: Article, options: Options | LoadedOptions = DEFAULTS) -> Resolution:
    options = options.options if isinstance(options, LoadedOptions) else options
    try:
        return resolve_fields(_resolver(article, options))
    except ArticleError as error:
        fault = error
    try:
        _body(article, Page(), options)
    except ArticleError as error:
        fault = error  # with no body either, that is the fault to report
    raise _with_identity(fault, article)


def convert(
    article: Article, resolution: Resolution, options: Options | LoadedOptions = DEFAULTS
) -> Document:
    options = load_options(options)
    return finish(article, edit(article, resolution, options), options)


def edit(article: Article, resolution: Resolution, options: LoadedOptions) -> Document:
    """The first part of `convert`: the document as editing and the rules leave it."""
    try:
        return _document(article, resolution, options)
    except ArticleError as error:
        raise _with_identity(error, article) from None


def finish(article: Article, document: Document, options: LoadedOptions) -> Document:
    """The second part: the user's own steps, and then the template."""
    try:
        for step in options.steps:
            from article_md.stepping import after_step

            document = after_step(document, step)
        _ = document.markdown  # a template's fault shows now
    except ArticleError as error:
        raise _with_identity(error, article) from None
    return document


def _document(article: Article, resolution: Resolution, loaded_options: LoadedOptions) -> Document:
    options, metadata = loaded_options.options, resolution.metadata
    body = _body(article, page_of(resolution, options), options)
    version = _version(article, metadata.title, body, options)
    if article.rules.drop:
        from article_md.editing.drop import drop_by_rule

        body = drop_by_rule(body, article.rules.drop)
    warnings = dict.fromkeys((*article.warnings, *resolution.warnings, *body.warnings))
    if options.tidies and not article.rules.subtitle and _subtitle_repeats(metadata, body):
        sources = {name: source for name, source in metadata.sources.items() if name != "subtitle"}
        metadata = replace(metadata, subtitle=None, sources=sources)
        warnings["tidy_subtitle_repeat"] = None
    own_id = article.address_id or address_id(metadata.original_url)
    article_id = article.article_id or own_id
    markdown = body.converted.markdown
    verdict = verdict_of(warnings, article.rules.approves(version))
    content = Content(metadata, markdown, article_id, article.crawled_at, article.fields, verdict)
    return Document(
        metadata=metadata,
        warnings=tuple(warnings),
        body=body,
        article_id=article_id,
        address_id=own_id,
        crawled_at=article.crawled_at,
        fields=article.fields,
        version=version,
        approved=article.rules.approves(version),
        layout=Layout(partial(lay_out, loaded_options.template, options.front_matter), content),
    )


def _version(article: Article, title: str, body: Body, options: Options) -> str:
    """The version of the text as it was crawled, so that a correction does not make it another."""
    if article.rules.corrects_header:
        with suppress(ArticleError):  # only the rules give it a title
            as_crawled = replace(article, rules=article.rules.without_corrections)
            resolution = resolve_fields(_resolver(as_crawled, options))
            title = resolution.metadata.title
            body = _body(as_crawled, page_of(resolution, options), options)
    return version_of(title, body.converted.sha256)


# Editing is imported late, so that a faithful conversion does not load its libraries.
def _resolver(article: Article, options: Options) -> Resolver:
    if not options.tidies:
        return Resolver(article)
    from article_md.editing.metadata.resolver import EditingResolver

    return EditingResolver(article, options.curate)


def page_of(resolution: Resolution, options: Options) -> Page:
    metadata, tidier = resolution.metadata, None
    if options.tidies:
        from article_md.editing.tidy import Tidier

        tidier = Tidier
    titles = tuple({metadata.title, resolution.untidied_title})
    header = tuple(metadata.authors), metadata.publish_date or "", metadata.subtitle or ""
    return Page(
        resolution.base or metadata.original_url, titles, metadata.top_image, tidier, *header
    )


def _body(article: Article, page: Page, options: Options) -> Body:
    # Imported late too, since a run's main process converts nothing.
    from article_md.body.choose import choose_body

    if options.curate:
        from article_md.editing.curate.body import curate_body

        return curate_body(article, page, options)
    if options.tidy:
        from article_md.editing.tidy.lines import tidy_body

        return tidy_body(choose_body(article, page, options), page)
    return choose_body(article, page, options)


def _subtitle_repeats(metadata: Metadata, body: Body) -> bool:
    from article_md.editing.tidy.header import repeats_opening

    return repeats_opening(metadata.subtitle or "", metadata.title, body.converted.text)


def write(document: Document, path: str) -> Written:
    """Write where it is told. A run asks `archive.protection` first, and writes in batches."""
    data = document.markdown.encode()
    try:
        if not _holds(path, data):
            storage.at(path).write(path, data)
    except OSError as error:
        raise write_error(path, error) from None
    return Written(path, len(data), sha256(data).hexdigest())


def write_error(path: str, error: OSError) -> ArticleError:
    kind = _kind_of(error)
    if kind is ArticleError and storage.is_unavailable(error):
        kind = OutputUnavailableError
    return kind("write_error", f"Cannot write {path}: {storage.reason(error)}")


def _kind_of(error: OSError) -> type[ArticleError]:
    if storage.has_bad_credentials(error):
        return CredentialsError
    return TransientError if storage.is_transient(error) else ArticleError


def _was_packed_from(digest: str | None, raw: bytes) -> bool:
    with suppress(*GZIP_ERRORS):
        return sha256(unpack(raw, MAX_BYTES)).hexdigest() == digest
    return False


def _read_input(path: str) -> tuple[bytes, datetime]:
    if "://" in path and not storage.is_remote(path):
        raise ArticleError("input_not_found", "This is a web address, and nothing is fetched")
    try:
        return storage.at(path).read_dated(path, MAX_BYTES)
    except (FileNotFoundError, NotADirectoryError):
        raise ArticleError("input_not_found", "There is no such file") from None
    except OSError as error:
        if error.errno == errno.EFBIG:
            raise too_large() from None
        raise _kind_of(error)("unreadable", f"Cannot read: {storage.reason(error)}") from None


def _holds(path: str, data: bytes) -> bool:
    try:
        return storage.at(path).read(path) == data
    except (FileNotFoundError, PermissionError):  # or it is a pipe, or may only be written
        return False
