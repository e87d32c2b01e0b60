"""One try at one file: the five stages in order, a stage at a time."""

from collections.abc import Generator
from contextlib import suppress
from hashlib import sha256
from typing import NamedTuple, cast

from article_md import stages, storage
from article_md.archive.protection import may_replace, state_of
from article_md.archive.rows import FileRow, storable
from article_md.document.layout import source_id_in
from article_md.engine import columns
from article_md.engine.jobs import Job, JobSettings
from article_md.model.document import Document
from article_md.model.errors import ArticleError, ExcludedError, RunError

STAGES = ("load", "validate", "resolve", "convert", "write")


class Try(NamedTuple):
    """How a try ended: the file's `row`, and the `error` that it names, if any."""

    row: FileRow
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
        self._result: FileRow = {}
        self._stages = self._take_stages()

    def take_stage(self) -> None:
        try:
            self.stage = next(self._stages)
        except StopIteration:
            self.is_over = True
        except ExcludedError as exclusion:
            self.row |= _document_to_take_down(self.job, exclusion)
            self.fail(exclusion)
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
        loaded = stages.load(job.input_path, job.input_name, job.crawled_at, job.seen_at)
        self.row |= cast(FileRow, loaded.facts)
        if self.row["input_sha256"] == job.settled_sha256 and _is_settled(job):
            self._result = {"status": "superseded" if job.is_superseded else "unchanged"}
            return
        yield "validate"
        article = stages.validate(loaded, options)
        self.row["selected_extractor"] = article.selected
        del loaded  # the keys that we ignore may be most of it
        yield "resolve"
        resolution = stages.resolve(article, options)
        self.row |= columns.of_metadata(resolution.metadata)
        yield "convert"
        document = stages.convert(article, resolution, options)
        self.row |= columns.of_identity(document)
        yield "write"
        input_sha256 = self.row["input_sha256"]
        self._result, self.data = prepare_write(document, input_sha256, job, self._settings)


def prepare_write(
    document: Document, input_sha256: str, job: Job, settings: JobSettings
) -> tuple[FileRow, bytes | None]:
    """The document's columns, and its bytes if they may and must be written."""
    data, content = document.markdown.encode(), _read_output(job.output_path)
    row = columns.of_document(document, data, job, settings)
    try:
        is_replaced = may_replace(content, job.document, document, input_sha256, settings.overwrite)
    except ArticleError as refusal:
        raise ArticleError(refusal.code, f"{job.output_path} {refusal.cause}") from None
    if not is_replaced:
        row["warnings"].append("edited_output")
        return row | {"status": "unchanged", "edited_sha256": sha256(content).hexdigest()}, None
    if state_of(content, None) == "absent":
        row |= {"change": "restored"} if job.document else {"added": True}
    elif job.document and job.document.output_sha256 == row["output_sha256"] and content != data:
        row["change"] = "restored"  # an export may have sent the edit that this overwrites
    return row, None if content == data else data


def _document_to_take_down(job: Job, exclusion: ExcludedError) -> FileRow:
    """The columns of an excluded article's document that the catalog does not know."""
    content = b""
    with suppress(ArticleError):
        content = b"" if job.document else _read_output(job.output_path)
    ids = {exclusion.facts["article_id"], exclusion.facts["address_id"]} - {None}
    if source_id_in(content.decode(errors="replace")) not in ids:
        return {}
    return {"output_path": storable(job.output_path), "output_sha256": sha256(content).hexdigest()}


def _is_settled(job: Job) -> bool:
    if job.is_superseded or not job.document:
        return job.is_superseded
    try:
        return state_of(_read_output(job.output_path), job.document.output_sha256) == "ours"
    except ArticleError:
        return False  # the write stage names the fault


def _read_output(path: str) -> bytes:
    try:
        return storage.at(path).read(path)
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise stages.write_error(path, error) from None
