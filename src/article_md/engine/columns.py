"""The report columns that each step of a file's way fills in."""

from datetime import UTC, datetime
from hashlib import sha256
from typing import Any, cast

from article_md.archive.clauses import clause_sample_of
from article_md.archive.protection import digest_of
from article_md.archive.rows import WrittenRow, storable
from article_md.archive.signature import signature_of
from article_md.engine.jobs import Job, JobSettings
from article_md.model.addresses import host_of
from article_md.model.document import Document
from article_md.model.errors import DISMISSED, REJECTIONS, ArticleError, ExcludedError
from article_md.model.metadata import Metadata
from article_md.model.rules import Rules, rules_of

METADATA_COLUMNS = (
    *("title", "subtitle", "authors", "original_url", "site_name"),
    *("categories", "tags", "keywords", "language", "top_image"),
)


def of_entry(line: int, input_path: str) -> WrittenRow:
    return {
        "manifest_line": line,
        "input_path": storable(input_path),
        "attempts": 0,
        "warnings": [],
        "processed_at": datetime.now(UTC),
    }


def of_job(job: Job, settings: JobSettings) -> WrittenRow:
    """The columns that a job gives its row. The fingerprints are for the catalog alone."""
    own = {name: getattr(job, name) for name in ("input_fingerprint", "output_fingerprint")}
    own["input_name"] = job.input_name
    return of_entry(job.line, job.input_path) | settings.shared_columns | cast(WrittenRow, own)


def of_error(error: ArticleError) -> WrittenRow:
    if isinstance(error, ExcludedError):
        return cast(WrittenRow, error.facts) | {"status": "excluded"}
    status = "rejected" if error.code in REJECTIONS else "failed"
    return cast(WrittenRow, error.facts) | {
        "status": "superseded" if error.code == DISMISSED else status,
        "error_code": error.code,
        "error_message": storable(str(error)),
    }


def of_rules(row: WrittenRow, settings: JobSettings) -> WrittenRow:
    """The digest by which a rerun knows that this article's rules have changed."""
    digest = rules_of(settings.options.rules, row).digest
    return {"site_rules": digest} if digest else {}


def basis_of(rules: Rules, settings: JobSettings) -> str:
    """A digest of all that shapes a body, besides the input."""
    options = settings.options.options
    chosen = (
        options.curate,
        options.tidies,
        options.falls_back,
        options.extractor or rules.extractor,
    )
    code = settings.shared_columns["converter_version"]
    steps = [(step.function, step.digest) for step in settings.options.steps]
    return sha256(repr((code, chosen, rules.drop, *steps)).encode()).hexdigest()[:8]


def of_metadata(metadata: Metadata) -> WrittenRow:
    columns: dict[str, Any] = {name: getattr(metadata, name) for name in METADATA_COLUMNS}
    columns |= {"host": host_of(metadata.original_url), "field_sources": metadata.sources}
    if metadata.publish_date:
        columns["publish_date"] = metadata.publish_date
        moment = datetime.fromisoformat(metadata.publish_date)
        columns["published_date"] = moment.date()
        # In the calendar's first and last year, the time in UTC may not exist.
        if moment.tzinfo and 1 < moment.year < 9999:
            columns["published_at"] = moment.astimezone(UTC)
    return cast(WrittenRow, columns)


def of_document(document: Document, data: bytes, job: Job, settings: JobSettings) -> WrittenRow:
    body, converted = document.body, document.body.converted
    body_data = converted.markdown.encode()
    columns: dict[str, Any] = {
        "status": "converted",
        "output_path": storable(job.output_path),
        "output_name": storable(job.output_path[len(settings.output_dir.rstrip("/")) + 1 :]),
        "article_id": document.article_id,
        "version": document.version,
        "subtitle": document.metadata.subtitle,
        "output_bytes": len(data),
        "output_sha256": digest_of(data),
        "warnings": list(document.warnings),
        "verdict": document.verdict,
        "usable_extractors": body.usable_extractors,
        "body_extractor": body.extractor,
        "body_field": body.field,
        "body_sha256": converted.sha256,
        "body_bytes": len(body_data),
        "clause_sample": clause_sample_of(converted.markdown),
        "word_count": converted.word_count,
        "text_retention": converted.text_retention,
        "images_kept": converted.images_kept,
        "images_dropped": converted.images_dropped,
        "blocks_dropped": body.blocks_dropped,
        "blocks_added": body.blocks_added,
    }
    if (start := data.rfind(body_data)) >= 0:
        columns["body_start"] = start
    if body.confidence is not None:
        columns |= {"confidence": body.confidence, "doubts": list(body.doubts)}
    if document.fields:
        columns["fields"] = document.fields
    if settings.stores_text_signature:
        columns["text_signature"] = signature_of(converted.markdown)
    return cast(WrittenRow, columns)
