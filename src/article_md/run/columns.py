"""The report columns that each step of a file's way fills in."""

from datetime import UTC, datetime
from hashlib import sha256
from typing import Any, cast

from article_md.archive.rows import FileRow, storable
from article_md.model.addresses import host_of
from article_md.model.errors import REJECTIONS, ArticleError
from article_md.model.metadata import Metadata
from article_md.run.jobs import Job
from article_md.stages import Document, PreviousOutput, Written

_COPIED = (
    *("title", "subtitle", "authors", "original_url", "site_name"),
    *("categories", "tags", "keywords", "language", "top_image"),
)


def of_entry(line: int, input_path: str) -> FileRow:
    return {
        "manifest_line": line,
        "input_path": storable(input_path),
        "attempts": 0,
        "warnings": [],
        "processed_at": datetime.now(UTC),
    }


def of_job(job: Job) -> FileRow:
    seen = {name: getattr(job, name) for name in ("input_fingerprint", "output_fingerprint")}
    return of_entry(job.line, job.input_path) | cast(FileRow, seen)


def of_error(error: ArticleError) -> FileRow:
    return cast(FileRow, error.facts) | {
        "status": "rejected" if error.code in REJECTIONS else "failed",
        "error_code": error.code,
        "error_message": storable(str(error)),
    }


def of_failure(line: int, input_path: str, stage: str, error: ArticleError) -> FileRow:
    """The whole row of a file about which nothing was learnt."""
    return of_entry(line, input_path) | of_error(error) | {"stage": stage}


def of_metadata(metadata: Metadata) -> FileRow:
    columns: dict[str, Any] = {name: getattr(metadata, name) for name in _COPIED}
    columns |= {"host": host_of(metadata.original_url), "field_sources": metadata.sources}
    if metadata.publish_date:
        moment = datetime.fromisoformat(metadata.publish_date)
        columns["published_date"] = moment.date()
        # In the calendar's first and last year, the time in UTC may not exist.
        if moment.tzinfo and 1 < moment.year < 9999:
            columns["published_at"] = moment.astimezone(UTC)
    return cast(FileRow, columns)


def of_fingerprint(fingerprint: int | None) -> FileRow:
    """For the catalog. An output that was not rewritten keeps the one that the plan saw."""
    return cast(FileRow, {} if fingerprint is None else {"output_fingerprint": fingerprint})


def of_document(document: Document, written: Written, previous: PreviousOutput | None) -> FileRow:
    body, converted = document.body, document.body.converted
    warnings = list(document.warnings)
    if written.replaced_other_source:
        warnings.append("replaced_other_source")
    ours = previous and previous.output_sha256
    if ours and written.replaced_sha256 not in (None, ours):
        warnings.append("replaced_edited_output")
    return of_fingerprint(written.fingerprint) | {
        "status": "converted",
        "output_path": storable(written.path),
        "output_bytes": written.size,
        "output_sha256": written.sha256,
        "warnings": warnings,
        "usable_extractors": body.usable_extractors,
        "body_extractor": body.extractor,
        "body_field": body.field,
        **_of_body(document),
        "word_count": converted.word_count,
        "text_retention": converted.text_retention,
        "images_kept": converted.images_kept,
        "images_dropped": converted.images_dropped,
        "blocks_dropped": body.blocks_dropped,
        "blocks_added": body.blocks_added,
        **cast(FileRow, {"confidence": body.confidence, "doubts": list(body.doubts)}),
    }


def _of_body(document: Document) -> FileRow:
    """What lets `export` find the body in the file again."""
    body = document.body.converted.markdown
    data = body.encode()
    columns: FileRow = {"body_sha256": sha256(data).hexdigest(), "body_bytes": len(data)}
    if (start := document.markdown.rfind(body)) >= 0:
        columns["body_start"] = len(document.markdown[:start].encode())
    return columns
