import shutil

from support.archive import Archive
from support.articles import EXAMPLES, last_run

COLUMNS = ("body_extractor", "blocks_dropped", "blocks_added")


def test_the_report_and_the_catalog_count_blocks(tmp_path):
    archive = Archive(tmp_path)
    shutil.copytree(EXAMPLES / "curation", archive.inputs)
    for curate, status, expected in [
        (False, "converted", ["newspaper4k", 0, 0]),
        (True, "converted", ["readability", 3, 2]),
        (True, "unchanged", ["readability", 3, 2]),
    ]:
        archive.run(curate=curate)
        _, [row] = last_run(archive.reports)
        lasting = archive.catalog()["lighthouse"]
        assert row["status"] == status
        assert [row[name] for name in COLUMNS] == [lasting[name] for name in COLUMNS] == expected
