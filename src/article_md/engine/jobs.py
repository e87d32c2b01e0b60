"""The work that is sent to a worker, and what comes back."""

import pickle
import zlib
from datetime import datetime
from typing import NamedTuple

from article_md import storage
from article_md.archive.protection import KnownDocument
from article_md.archive.rows import WrittenRow
from article_md.model.options import LoadedOptions


class Job(NamedTuple):
    """One file to convert, with what the catalog knows of it."""

    line: int
    input_path: str
    input_name: str
    output_path: str
    # As the plan saw the two files, so that a later change always shows next time.
    input_fingerprint: int
    output_fingerprint: int
    document: KnownDocument | None = None
    earlier_digests: tuple[str, ...] = ()  # of the documents that once stood at its name
    seen: tuple[str | None, datetime] | None = None  # the input's last digest, and its time then
    # If the input has this digest, the job ends at once as `unchanged`, or as `superseded`.
    settled_sha256: str | None = None
    is_superseded: bool = False


class JobSettings(NamedTuple):
    """What is the same for every job of a run. A dry run has no `pending_folder`."""

    output_dir: str
    options: LoadedOptions
    shared_columns: WrittenRow
    retries: int
    file_timeout: float
    overwrite: bool
    stores_text_signature: bool
    is_remote: bool
    sequence: int
    pending_folder: str | None
    claim: storage.Claim | None


# These two are plain classes, because Prefect would walk every item of a dataclass or a tuple.
class Chunk:
    """Some jobs, packed, so that a million of them can wait in memory."""

    def __init__(self, jobs: list[Job], settings: JobSettings) -> None:
        self.settings = settings
        self.size = len(jobs)
        self.first_line = jobs[0].line
        self._packed = zlib.compress(pickle.dumps(jobs), 1)

    def jobs(self) -> list[Job]:
        jobs: list[Job] = pickle.loads(zlib.decompress(self._packed))
        return jobs


class ChunkOutcome:
    """A row for each file that was finished, and why the run cannot go on, if it cannot."""

    def __init__(self, rows: list[WrittenRow] | None = None, fatal: str | None = None) -> None:
        self.rows = rows or []
        self.fatal = fatal
        self.pending_files: list[str] = []  # those that the rows make needless
        self.may_recover = False  # whether another try might help the last file that failed
