"""The modification time of an object, from the reply of a stand-in for S3."""

from datetime import UTC, datetime

import pytest

from article_md.storage import s3


@pytest.mark.parametrize("name", ["mtime", "Mtime", "MTIME"])
def test_a_time_in_the_metadata_is_read_in_any_letter_case(monkeypatch, name):
    reply = {"Metadata": {name: "1774440000.0"}, "LastModified": datetime(2026, 6, 1, tzinfo=UTC)}
    monkeypatch.setattr(s3, "patient_request", lambda *_: reply)
    assert s3.modified_times(["s3://news/a.json"]) == [datetime(2026, 3, 25, 12, tzinfo=UTC)]
