"""The work that is sent to a worker, and what comes back."""

from typing import NamedTuple

from article_md.archive.rows import FileRow
from article_md.model.options import LoadedOptions
from article_md.stages import PreviousOutput


class Job(NamedTuple):
    """One file to convert. It is skipped if it matches `previous`."""

    line: int
    input_path: str
    output_path: str
    previous: PreviousOutput | None
    # As the plan saw the two files. They go into the file's row.
    input_fingerprint: int
    output_fingerprint: int


class JobSettings(NamedTuple):
    """What is the same for every job of a run."""

    output_dir: str
    options: LoadedOptions
    retries: int
    file_timeout: float
    dry_run: bool
    is_remote: bool
    journal: str | None = None


# These two are plain classes, because Prefect would walk every item of a dataclass or a tuple.
class Chunk:
    def __init__(self, jobs: list[Job], settings: JobSettings) -> None:
        self.jobs = jobs
        self.settings = settings


class ChunkOutcome:
    """A row for each file that was finished, and why the run cannot go on, if it cannot."""

    def __init__(self) -> None:
        self.rows: list[FileRow] = []
        self.fatal: str | None = None
