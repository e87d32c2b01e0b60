"""The report's two tables. Each column is declared once, with its type and description.

Stored reports outlive releases: add columns freely, but never remove, rename or retype one.
"""

from datetime import date, datetime
from typing import Annotated, TypedDict

SCHEMA_VERSION = 1
STATUSES = ("converted", "unchanged", "duplicate", "rejected", "failed", "cancelled")
DONE = ("converted", "unchanged")
FAILING = ("rejected", "failed")


def storable(text: str) -> str:
    """Parquet holds UTF-8, and a file's name may be any bytes."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


class FileRow(TypedDict, total=False):
    run_id: Annotated[str, "The run. Identifiers sort by start time"]
    manifest_line: Annotated[int, "The entry's line, or its position in a folder, array or table"]
    input_path: Annotated[str, "The article's absolute path or s3:// address"]
    output_path: Annotated[str, "The Markdown file; null unless converted or unchanged"]
    status: Annotated[str, "converted, unchanged, duplicate, rejected, failed or cancelled"]
    stage: Annotated[str, "Where it stopped: load, validate, resolve, convert or write"]
    error_code: Annotated[str, "Why the file was rejected or failed"]
    error_message: Annotated[str, "The cause, and what to do"]
    warnings: Annotated[list[str], "Codes for what deserves a look in a converted file"]
    attempts: Annotated[int, "Tries; 0 for an entry that was never started"]
    duration_ms: Annotated[float, "Time spent on the file, waits between tries included"]
    processed_at: Annotated[datetime, "When the outcome was known"]
    selected_extractor: Annotated[str, "The article's selection, or the --extractor override"]
    usable_extractors: Annotated[list[str], "The extractors that have a usable body"]
    body_extractor: Annotated[str, "The extractor that supplied the body"]
    body_field: Annotated[str, "That extractor's field, such as article_html or text"]
    title: Annotated[str, "The resolved title"]
    subtitle: Annotated[str, "The resolved subtitle"]
    authors: Annotated[list[str], "The resolved authors"]
    published_at: Annotated[datetime, "Publication time; null when the source has no time zone"]
    published_date: Annotated[date, "Publication day, in the article's own offset"]
    original_url: Annotated[str, "The article's address"]
    host: Annotated[str, "The host of original_url, in lower case"]
    site_name: Annotated[str, "The resolved site name"]
    categories: Annotated[list[str], "The resolved categories"]
    tags: Annotated[list[str], "The resolved tags"]
    keywords: Annotated[list[str], "The resolved keywords"]
    language: Annotated[str, "The language, as its source spells it"]
    top_image: Annotated[str, "The main image's address"]
    field_sources: Annotated[dict[str, str], "For each field found, the source that won"]
    word_count: Annotated[int, "Words that the body shows; estimated for scripts without spaces"]
    text_retention: Annotated[float, "Share of the source's words that the rendered body shows"]
    images_kept: Annotated[int, "Images in the body"]
    images_dropped: Annotated[int, "Images removed from the body"]
    input_bytes: Annotated[int, "Size of the article file"]
    output_bytes: Annotated[int, "Size of the Markdown file"]
    input_sha256: Annotated[str, "Digest of the article file"]
    output_sha256: Annotated[str, "Digest of the Markdown file"]
    body_sha256: Annotated[str, "Digest of the body alone, for finding duplicates"]
    converter_version: Annotated[str, "The release, and a digest of the converting code"]
    options: Annotated[str, "The output options in force, comma-separated; empty for none"]
    dry_run: Annotated[bool, "True when the run wrote no Markdown"]
    schema_version: Annotated[int, "The version of this table's format"]


class RunRow(TypedDict, total=False):
    run_id: Annotated[str, "The run. Identifiers sort by start time"]
    state: Annotated[str, "Completed, CompletedWithFailures, Failed, Cancelled or Running"]
    message: Annotated[str, "Why the run stopped or failed, or a warning about it"]
    started_at: Annotated[datetime, "When the run started"]
    finished_at: Annotated[datetime, "When it ended; null while it runs, or if it was killed"]
    flow_run_id: Annotated[str | None, "Prefect's identifier of the run"]
    flow_run_name: Annotated[str | None, "Prefect's name for the run"]
    deployment_name: Annotated[str | None, "The Prefect deployment that started it"]
    manifest: Annotated[str, "The manifest's absolute address; null for pasted paths"]
    parameters: Annotated[str, "All of the run's parameters, as JSON"]
    library_versions: Annotated[dict[str, str], "Versions of article-md and its main libraries"]
    converter_version: Annotated[str, "The release, and a digest of the converting code"]
    files: Annotated[int, "Entries in the run"]
    converted: Annotated[int, "Entries converted"]
    unchanged: Annotated[int, "Entries whose earlier output still stands"]
    duplicate: Annotated[int, "Entries that repeat an earlier one"]
    rejected: Annotated[int, "Entries where the article is at fault"]
    failed: Annotated[int, "Entries that failed for any other reason"]
    cancelled: Annotated[int, "Entries not finished when the run stopped"]
    dry_run: Annotated[bool, "True when the run wrote no Markdown"]
    schema_version: Annotated[int, "The version of this table's format"]
