"""The report's tables. Each column is declared once, with its type and description.

Stored reports outlive releases: add columns freely, but never remove, rename or retype one.
"""

import json
import re
from datetime import date, datetime
from typing import Annotated, Any, TypedDict

SCHEMA_VERSION = 4
STATUSES = (
    *("converted", "unchanged", "duplicate", "rejected", "failed", "cancelled"),
    *("superseded", "excluded"),
)
DONE = ("converted", "unchanged")
FAILING = ("rejected", "failed")
GONE = "gone"  # the catalog's status for an input that no longer exists
# Why a document leaves the archive. With the last, somebody else has deleted it.
DELETIONS = ("input_gone", "superseded", "excluded", "renamed", "missing")
ON_REQUEST = ("input_gone", "excluded")  # the deletions that keep no version

Row = dict[str, Any]  # a row of any table, as Arrow gives it


def storable(text: str) -> str:
    """A path as Parquet can hold it, since a file's name may be any bytes."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def from_storable(text: str) -> str:
    return re.sub(r"\\u(dc[89a-f][0-9a-f])", lambda escape: chr(int(escape[1], 16)), text)


class FileRow(TypedDict, total=False):
    run_id: Annotated[str, "The run. Identifiers sort by start time"]
    manifest_line: Annotated[int, "The entry's line, or its position in a folder, array or table"]
    input_path: Annotated[str, "The article's absolute path or s3:// address"]
    output_path: Annotated[str, "The Markdown file; null unless converted or unchanged"]
    status: Annotated[
        str, "converted, unchanged, duplicate, rejected, failed, cancelled, superseded or excluded"
    ]
    stage: Annotated[str, "Where it stopped: load, validate, resolve, convert, step or write"]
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
    host: Annotated[str, "The host of the input's address, in lower case"]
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
    blocks_dropped: Annotated[int, "Blocks that --curate or a site rule removed from the body"]
    blocks_added: Annotated[int, "Blocks that --curate added from another extractor"]
    input_bytes: Annotated[int, "Size of the article file"]
    output_bytes: Annotated[int, "Size of the Markdown file"]
    input_sha256: Annotated[str, "Digest of the article file"]
    output_sha256: Annotated[str, "Digest of the Markdown that was written"]
    body_sha256: Annotated[str, "Digest of the body alone, for finding duplicates"]
    body_start: Annotated[int, "The body's first byte in the file; null if a template alters it"]
    body_bytes: Annotated[int, "Size of the body alone"]
    converter_version: Annotated[str, "The release, and a digest of the converting code"]
    options: Annotated[str, "The output options in force, comma-separated; empty for none"]
    site_rules: Annotated[str, "A digest of the rules for its host and article; null for none"]
    dry_run: Annotated[bool, "True when the run wrote no Markdown"]
    schema_version: Annotated[int, "The version of this table's format"]
    article_id: Annotated[str, "The same for every crawl and copy of an article"]
    crawled_at: Annotated[datetime, "When it was crawled, by the file, its path or its first mtime"]
    fields: Annotated[dict[str, str], "The input's own keys that --keep-field names"]
    confidence: Annotated[float, "With --curate, the chance that the body is whole and clean"]
    doubts: Annotated[list[str], "Why the confidence is low, in words"]
    verdict: Annotated[str, "ready, or review if text may be wrong or missing"]
    input_name: Annotated[str, "The path below the input root (outside it, all of it), with no .gz"]
    address_id: Annotated[str, "The same digest of original_url; a copy's differs from article_id"]
    text_signature: Annotated[str, "With --newest-per-url, a sample of the body's phrases, hashed"]
    edited_sha256: Annotated[str, "Digest of the Markdown file, if somebody has edited it"]
    previous_status: Annotated[str, "The catalog's status before the run; null for a new input"]
    change: Annotated[str, "new, changed, same, or restored for a document that was put back"]
    added: Annotated[bool, "True when the archive gained a document by it"]
    output_name: Annotated[str, "The document's path below the output folder"]
    version: Annotated[str, "A digest of the crawl's title and body, before rules correct them"]
    canonical_host: Annotated[str, "For a copy on another host, the host of its article"]
    page_id: Annotated[str, "The article_id of the first article that stood at its address"]
    publish_date: Annotated[str, "The publication day or time, as the document gives it"]
    basis: Annotated[str, "A digest of what shapes a body. Lengths compare only within one"]


class WrittenRow(FileRow, total=False):
    """A worker's row, with what only the archive is told."""

    modified_at: datetime
    is_chosen: bool
    clause_sample: str
    to_keep: bytes  # the document that this one replaces
    keep_reason: str
    held_back: dict[str, Any]  # the columns and the `markdown` of a document that was not written
    previous_owner: str  # another input, whose document stood at this name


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
    superseded: Annotated[int, "Entries that gave way to a newer crawl"]
    removed: Annotated[int, "Documents deleted, or in a dry run to be deleted"]
    errors: Annotated[dict[str, int], "Entries for each error code"]
    warnings: Annotated[dict[str, int], "Entries for each warning code"]
    sequence: Annotated[int, "The order of the runs, whatever the clock said"]
    archive_id: Annotated[str, "The archive, as its output folder's marker names it"]
    input_root: Annotated[str, "The folder below which inputs are named"]
    moved_from: Annotated[str, "The earlier input root, if this run found that it had moved"]
    output_dir: Annotated[str, "The output folder's absolute address"]
    report_dir: Annotated[str, "The report folder's absolute address"]
    entries: Annotated[int, "Entries in the manifest, of which the run took `files`"]
    excluded: Annotated[int, "Entries that the site rules take down"]
    newly_failing: Annotated[int, "Entries that began to be rejected or to fail in this run"]
    added: Annotated[int, "Documents that the archive gained"]
    documents: Annotated[int, "Documents in the archive when the run ended"]
    failing: Annotated[int, "Inputs in the archive that were rejected or failed when it ended"]
    alert: Annotated[bool, "True when something went wrong that is new, and it was no dry run"]
    copied_from: Annotated[str, "Format 3 only: the original's archive_id, for a copied folder"]
    new_inputs: Annotated[int, "Inputs that are new, or whose content has changed"]
    worse_sites: Annotated[dict[str, str], "In a whole run, how each site has lately got worse"]
    is_review: Annotated[bool, "True if `review` made it, to apply a decision; else null"]


class RemovalRow(TypedDict, total=False):
    run_id: Annotated[str, "The run that deleted the document"]
    archive_id: Annotated[str, "The archive that held it"]
    input_name: Annotated[str, "Its input's path below the input root, with no .gz"]
    input_path: Annotated[str, "Its input's absolute path or s3:// address"]
    output_path: Annotated[str, "The Markdown file that was deleted"]
    output_sha256: Annotated[str, "That file's digest"]
    reason: Annotated[str, "input_gone, superseded, excluded, renamed, or missing already"]
    superseded_by: Annotated[str, "The input whose document stays for the same address"]
    removed_at: Annotated[datetime, "When it was deleted"]
    dry_run: Annotated[bool, "True when it was only listed"]
    schema_version: Annotated[int, "The version of this table's format"]


# The catalog has these columns, and those of FileRow that outlast a run.
ONLY_OF_A_RUN = (
    *("manifest_line", "attempts", "duration_ms", "processed_at", "dry_run"),
    *("previous_status", "change", "added"),
)


class CatalogRow(TypedDict, total=False):
    archive_id: Annotated[str, "The archive"]
    input_root: Annotated[str, "The input root where it was last seen"]
    status: Annotated[str, "converted, rejected, failed, superseded, excluded or gone"]
    output_path: Annotated[str, "The document; after a failure the last good one; else null"]
    run_id: Annotated[str, "The last run that changed its outcome, input or document"]
    changed_at: Annotated[datetime, "When that run started"]
    first_seen_at: Annotated[datetime, "When the first run that listed it started"]
    first_seen_sequence: Annotated[int, "That run's sequence"]
    first_seen_line: Annotated[int, "Its line in that run's manifest"]
    document_changed_at: Annotated[datetime, "When the last run that changed the document started"]
    document_sequence: Annotated[int, "That run's sequence"]
    failing_since: Annotated[datetime, "When it began to be rejected or to fail; else null"]
    unfinished: Annotated[bool, "Format 2 only: the last run that took it was stopped first"]
    input_fingerprint: Annotated[int, "A digest of the input's size, times and inode, or ETag"]
    output_fingerprint: Annotated[int, "The same for the document"]
    modified_at: Annotated[
        datetime, "The input's modification time when its content was first read"
    ]
    source_root: Annotated[str, "The input root of the input that gave the document"]
    source_sha256: Annotated[str, "That input's digest"]
    superseded_by: Annotated[str, "The input that it gave way to; itself, if it was dismissed"]
    withdrawn: Annotated[bool, "True for a document that is on disk, but is not exported"]
    source_rules: Annotated[str, "The site_rules with which the document was made"]
    added_sequence: Annotated[int, "The sequence of the run in which it gained a document"]
    changed_sequence: Annotated[int, "That of the last run that changed its outcome or document"]
    last_crawled_at: Annotated[datetime, "The crawled_at of the last crawl that gave its version"]
    last_modified_at: Annotated[datetime, "That crawl's modified_at"]
    fullest_words: Annotated[int, "The words of the fullest sound version, if that is another"]
    is_chosen: Annotated[bool, "True if --overwrite chose its version"]
    is_candidate: Annotated[bool, "True for a new crawl that has yet to meet the live one"]
    clause_sample: Annotated[str, "A sample of the body's clauses, hashed, for finding its copies"]
    story_id: Annotated[str, "As in the export, but null for an article that has no copies"]
    story_sequence: Annotated[int, "The sequence of the last run that gave it another story"]


# `versions` has these columns, and those of the catalog that describe a document.
OF_AN_INPUT = (
    *("input_name", "input_path", "status", "stage", "error_code", "error_message"),
    *("input_bytes", "input_sha256", "input_fingerprint", "modified_at", "usable_extractors"),
    *("selected_extractor", "converter_version", "options", "site_rules", "schema_version"),
)
OF_A_FILE = (
    *("output_path", "output_bytes", "output_sha256", "output_fingerprint", "edited_sha256"),
    *("output_name", "source_root", "source_sha256", "source_rules", "withdrawn", "is_candidate"),
)
OF_A_HISTORY = (
    *("archive_id", "input_root", "run_id", "changed_at", "changed_sequence", "failing_since"),
    *("first_seen_at", "first_seen_sequence", "first_seen_line"),
    *("document_changed_at", "document_sequence", "added_sequence", "story_id", "story_sequence"),
)
OF_A_CONTEST = ("superseded_by", "fullest_words", "unfinished")


class VersionRow(TypedDict, total=False):
    archive_id: Annotated[str, "The archive"]
    version: Annotated[str, "As in the catalog; for an edited or unknown file, a digest of it all"]
    markdown: Annotated[str, "The whole document"]
    reason: Annotated[str, "replaced, superseded, held_back, overwritten or taken_over"]
    kept_at: Annotated[datetime, "When the run that kept it started"]
    run_id: Annotated[str, "That run"]
    sequence: Annotated[int, "That run's sequence"]
    input_name: Annotated[str, "Its input's path below the input root, with no .gz"]
    output_name: Annotated[str, "Its path below the output folder"]
    source_sha256: Annotated[str, "The digest of the input that gave it"]
    schema_version: Annotated[int, "The version of this table's format"]


class PastRow(TypedDict, total=False):
    """Either a document that once stood at a name, or where a version is kept."""

    key: Annotated[str, "A digest of the name and the document, or of the article and the version"]
    output_name: Annotated[str, "The document's path below the output folder"]
    output_sha256: Annotated[str, "The document's digest"]
    input_name: Annotated[str, "Its input's path below the input root, with no .gz"]
    input_path: Annotated[str, "Its input's absolute path or s3:// address"]
    article_id: Annotated[str, "Its article"]
    story_id: Annotated[str, "Its story, if it had copies"]
    version: Annotated[str, "Its version"]
    crawled_at: Annotated[datetime, "When it was crawled"]
    reason: Annotated[str, "replaced, or a reason of `removals`"]
    superseded_by: Annotated[str, "The input whose document stays for the same address"]
    was_candidate: Annotated[bool, "True if it was never live, so that no feed has had it"]
    run_id: Annotated[str, "The run in which it went"]
    sequence: Annotated[int, "That run's sequence"]
    is_pending: Annotated[bool, "True until the file is deleted, and that is reported"]
    kept_in: Annotated[str, "The file of `versions` that holds the version"]
    page_id: Annotated[str, "Its page"]
    # What the rule for a later crawl asks of a kept version.
    is_sound: Annotated[bool, "False if its body is doubtful"]
    headline: Annotated[int, "A hash of its title"]
    word_count: Annotated[int, "As in the catalog; null for an edited or unknown file"]
    basis: Annotated[str, "As in the catalog"]
    text_signature: Annotated[str, "As in the catalog"]
    is_chosen: Annotated[bool, "As in the catalog"]
    last_crawled_at: Annotated[datetime, "As in the catalog"]
    last_modified_at: Annotated[datetime, "As in the catalog"]
    first_seen_sequence: Annotated[int, "As in the catalog"]
    first_seen_line: Annotated[int, "As in the catalog"]
    # What watching a site asks of a version whose input was rewritten.
    host: Annotated[str, "As in the catalog"]
    has_authors: Annotated[bool, "Whether it names an author"]
    has_date: Annotated[bool, "Whether it has a publication date"]


class FolderRow(TypedDict, total=False):
    path: Annotated[str, "A folder that held inputs, at any depth"]
    identity: Annotated[str | None, "Its device and inode then"]
    is_mount: Annotated[bool, "Whether a disk was mounted there"]


def parameters_of(run: RunRow) -> dict[str, Any]:
    try:
        parameters = json.loads(run.get("parameters") or "{}")
    except ValueError:
        return {}
    return parameters if isinstance(parameters, dict) else {}
