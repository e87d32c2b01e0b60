"""Somebody's copy of an archive's documents, kept up by `export --since` alone."""

from collections import Counter
from pathlib import Path

from article_md.archive.reading import read_archive
from article_md.model.errors import RunError
from article_md.views.export.records import Export


class Consumer:
    def __init__(self):
        self.cursor, self.records = None, {}
        self.may_be_refused = False  # once older reports are restored, which lack its cursor
        self.is_past_cursor = False  # it may hold a stopped run's changes, or a later edit

    def catch_up(self, report_dir, output_dir):
        archive = read_archive(report_dir, output_dir, lambda _: None)
        try:
            export = Export(archive, self.cursor, False)
        except RunError:
            if not self.may_be_refused:
                raise
            self.cursor, export = None, Export(archive, None, False)
        if not self.cursor:  # a whole export takes the place of the copy
            self.records = {}
        self.records |= {record["id"]: record for batch in export.batches() for record in batch}
        self.cursor, self.may_be_refused = export.cursor, False

    def stories(self):
        return {key: r["story_id"] for key, r in self.records.items() if not r["deleted"]}

    def texts(self):
        live = (record for record in self.records.values() if not record["deleted"])
        return Counter((Path(r["output_path"]).stem, r["title"], r["markdown"]) for r in live)
