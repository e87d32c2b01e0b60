"""One try at one file: the stages in order, a stage at a time."""

from collections.abc import Generator
from dataclasses import replace
from typing import NamedTuple, cast

from article_md import stages, storage
from article_md.archive.protection import Occupant, action_for, digest_of
from article_md.archive.rows import Row, WrittenRow
from article_md.engine import columns
from article_md.engine.jobs import Job, JobSettings
from article_md.model.codes import FROM_OTHER_CRAWLS
from article_md.model.document import Document
from article_md.model.errors import DISMISSED, REJECTIONS, ArticleError, RunError
from article_md.model.metadata import Metadata
from article_md.model.rules import rules_of

STAGES = ("load", "validate", "resolve", "convert", "step", "write")  # `step` only with --step


class Try(NamedTuple):
    """How a try ended: the file's `row`, and the `error` that it names, if any."""

    row: WrittenRow
    error: ArticleError | None
    seconds: float


class Attempt:
    """A try that is under way. After its last stage, `data` is what must still be written."""

    def __init__(self, job: Job, settings: JobSettings) -> None:
        self.job = job
        self.row = columns.of_job(job, settings)
        self.stage = STAGES[0]
        self.is_over = False
        self.error: ArticleError | None = None
        self.data: bytes | None = None
        self.seconds = 0.0  # in its own stages
        self._settings = settings
        self._result: WrittenRow = {}
        self._stages = self._take_stages()

    def take_stage(self) -> None:
        try:
            self.stage = next(self._stages)
        except StopIteration:
            self.is_over = True
        except ArticleError as error:
            self.fail(error)
        except RunError as error:
            code = "write_error" if self.stage == "write" else "unreadable"
            self.fail(ArticleError(code, str(error)))
        except Exception as bug:
            self.fail(ArticleError("internal_error", f"{type(bug).__name__}: {bug!s:.300}"))

    def fail(self, error: ArticleError) -> None:
        self.error, self.data, self.is_over = error, None, True

    def ended(self) -> Try:
        row = self.row | (columns.of_error(self.error) if self.error else self._result)
        row |= columns.of_rules(row, self._settings) | {"stage": self.stage}
        return Try(row, self.error, self.seconds)

    def _take_stages(self) -> Generator[str, None, None]:
        """Yields before each stage but the first."""
        job, options = self.job, self._settings.options
        loaded = stages.load(job.input_path, job.input_name, job.seen)
        self.row |= cast(WrittenRow, loaded.facts)
        if self.row["input_sha256"] == job.settled_sha256 and _is_settled(job):
            self._result = {"status": "superseded" if job.is_superseded else "unchanged"}
            return
        yield "validate"
        article = stages.validate(loaded, options)
        self.row["selected_extractor"] = article.selected
        self.row |= cast(
            WrittenRow, stages.identity_of(article) | {"crawled_at": article.crawled_at}
        )
        del loaded  # the keys that we ignore may be most of it
        yield "resolve"
        self.row["basis"] = columns.basis_of(article.rules, self._settings)
        resolution = stages.resolve(article, options)
        if not options.steps:  # or a failure's row might tell what a step would have removed
            self._note(resolution.metadata)
        yield "convert"
        document = stages.edit(article, resolution, options)
        if options.steps:
            yield "step"
        document = stages.finish(article, document, options)
        if options.steps:
            self._note(document.metadata)
        yield "write"
        self._result, self.data = prepare_write(document, self.row, job, self._settings)

    def _note(self, metadata: Metadata) -> None:
        host = self.row["host"]  # by which rules find it, though --curate may unwrap the address
        self.row |= columns.of_metadata(metadata)
        self.row["host"] = host


def prepare_write(
    document: Document, so_far: WrittenRow, job: Job, settings: JobSettings
) -> tuple[WrittenRow, bytes | None]:
    """The document's columns, and its bytes if they may and must be written."""
    page_id = document.article_id
    if (known := job.document) and known.page_id == page_id:  # what other crawls have given it
        marks = [code for code in known.warnings or () if code in FROM_OTHER_CRAWLS]
        if marks or known.article_id != page_id:
            warnings = (*document.warnings, *marks)
            document = replace(document, article_id=known.article_id or page_id, warnings=warnings)
    data = document.markdown.encode()
    row = columns.of_document(document, data, job, settings)
    occupant = Occupant(content := _read_output(job.output_path), job.document, job.earlier_digests)
    whole = dict(so_far | row | columns.of_rules(so_far, settings))
    rules = rules_of(settings.options.rules, whole)
    try:
        action = action_for(occupant, document, whole, rules, settings.overwrite)
    except ArticleError as refusal:
        facts: Row = {}
        if refusal.code in (*REJECTIONS, DISMISSED):
            facts = {"held_back": {**row, "markdown": document.markdown}, "version": row["version"]}
        raise ArticleError(refusal.code, f"{job.output_path} {refusal.cause}", facts) from None
    if job.document and job.document.input_name != job.input_name:
        row["previous_owner"] = job.document.input_name
    if action == "leave_edit":
        row["warnings"].append("edited_output")
        return row | {"status": "unchanged", "edited_sha256": digest_of(content)}, None
    if content and digest_of(content) == row["output_sha256"]:
        return row, None
    if action != "write":
        row |= {"to_keep": content, "keep_reason": action, "is_chosen": action == "overwritten"}
    if job.document and job.document.output_sha256 == row["output_sha256"]:
        row["change"] = "restored"  # an export may have left it out
    elif not job.document and occupant.state == "absent":
        row["added"] = True
    return row, data


def _is_settled(job: Job) -> bool:
    if job.is_superseded or not job.document:
        return job.is_superseded
    try:
        return Occupant(_read_output(job.output_path), job.document).state == "current"
    except ArticleError:
        return False  # the write stage names the fault


def _read_output(path: str) -> bytes:
    try:
        return storage.at(path).read(path)
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise stages.write_error(path, error) from None
