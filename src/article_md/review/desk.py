"""The archive under review, with the options that made it and the rules as they now stand."""

from dataclasses import replace
from typing import Any, NamedTuple

from article_md import storage
from article_md.archive.catalog import Catalog
from article_md.archive.lasting import lasting_options
from article_md.archive.reading import ReadArchive, read_archive
from article_md.archive.store import Warn
from article_md.model.errors import RunError
from article_md.model.options import LoadedOptions
from article_md.model.rules import SiteRules
from article_md.options import read_option_file
from article_md.options.rules_editing import Decision, decisions_in
from article_md.run.config import DEFAULT_FILE
from article_md.run.parameters import RunParameters
from article_md.run.rules import follow_copies
from article_md.views.export.documents import Documents

_NO_RULES_FILE = (
    "Decisions are saved in a rules file, and the settings name none. "
    f'Add this line to {DEFAULT_FILE}, and start again: site_rules = "rules.toml"'
)
_NAME_THE_STEP = f"Name it as `step` in {DEFAULT_FILE}."


class Reading(NamedTuple):
    """The archive and its rules, as one request finds them."""

    archive: ReadArchive
    options: LoadedOptions
    rules: SiteRules
    documents: Documents

    @property
    def catalog(self) -> Catalog:
        return self.archive.catalog


class Desk:
    """The archive under review. `parameters` make documents as its last whole run did."""

    def __init__(self, archive: ReadArchive, settings: dict[str, Any], warn: Warn) -> None:
        head, self._warn = archive.catalog.head, warn
        given = lasting_options(settings)
        # The settings say where the files are now, since the folder may have moved.
        files = {name: given[name] for name in ("site_rules", "template") if name in given}
        options = head.options | files if head.last_whole_run else given
        if "site_rules" not in options:
            raise RunError(_NO_RULES_FILE)
        if lacking := [
            step for step in options.get("step", ()) if step not in given.get("step", ())
        ]:
            raise RunError(f"The archive was made with the step {lacking[0]}. {_NAME_THE_STEP}")
        options = options | {"step": settings.get("step", ())}  # only the settings may name code
        self.rules_path = storage.place(options["site_rules"])
        place = storage.at(self.rules_path)
        if "site_rules" not in head.options and not place.is_readable_file(self.rules_path):
            with storage.trying_to(f"create {self.rules_path}"):
                place.create(self.rules_path, b"")
        self.parameters = RunParameters(
            **options,
            output_dir=archive.catalog.address_of("").rstrip("/"),
            report_dir=archive.catalog.store.folder,
            max_failure_rate=1,
            workers=1,
        )

    def read(self) -> Reading:
        """The archive and its rules now.

        Raises RunError if a hand edit has left a fault in the rules.
        """
        parameters = replace(self.parameters)  # a copy reads the files again
        options = parameters.options
        assert options.rules
        archive = read_archive(parameters.report_dir, parameters.output_dir, self._warn)
        follow_copies(options.rules, archive.catalog)
        return Reading(archive, options, options.rules, Documents(archive))

    def rules_text(self) -> str:
        return read_option_file(self.rules_path, "Check the path.").text

    def decisions(self) -> list[Decision]:
        return decisions_in(self.rules_text())
