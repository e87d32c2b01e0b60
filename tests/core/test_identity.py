"""The time of an article's crawl, its id when it is rejected, and the crawler's own fields."""

import json
import os
import pickle
from datetime import UTC, datetime

import pytest

from article_md import ArticleError, Options, convert_article, stages
from article_md.metadata.dates import date_in_path
from article_md.model.addresses import address_id
from support.articles import URL, article, save

NOON = datetime(2026, 3, 25, 12, tzinfo=UTC)


def crawl(address, **others):
    return convert_article(article() | {"crawled_url": address} | others)


@pytest.mark.parametrize(
    "written",
    [
        *("2026-03-25T09:00:00-03:00", "2026-03-25 12:00", "Wed, 25 Mar 2026 12:00:00 GMT"),
        *("25 de março de 2026, 12h", 1774440000, 1774440000000, {"$date": "2026-03-25T12:00Z"}),
    ],
)
def test_the_crawl_time_may_take_any_form_of_date(written):
    assert crawl(URL, crawled_at=written).crawled_at == NOON


def test_a_crawl_time_with_two_readings_earns_a_warning():
    document = crawl(URL, crawled_at="03/04/2026")
    assert (document.crawled_at, document.warnings) == (None, ("unparsed_date",))


def test_the_crawl_time_is_the_inputs_then_the_paths_then_the_files(tmp_path):
    def crawled_at(name, **others):
        os.utime(save(tmp_path / name, article() | others), (0, NOON.timestamp()))
        loaded = pickle.loads(pickle.dumps(stages.load(str(tmp_path / name))))
        return stages.validate(loaded).crawled_at.isoformat()

    assert crawled_at("2026/04/01/a.json", crawled_at="2026-05-02") == "2026-05-02T00:00:00+00:00"
    assert crawled_at("2026/04/01/a.json", crawled_at="ontem") == "2026-04-01T00:00:00+00:00"
    assert crawled_at("a.json") == NOON.isoformat()


@pytest.mark.parametrize(
    ("path", "day"),
    [
        *((path, 25) for path in ("2026-03-25/a", "crawl_20260325T1200/a", "20260325120000.json")),
        ("2026-03-25/diario.example/2019/11/18/ponte.json", 25),
        *((path, None) for path in ("2026-13-25/a", "120260325.json", "9f20260325c1", "2026/03")),
    ],
)
def test_a_date_in_a_path(path, day):
    assert date_in_path(path) == (day and datetime(2026, 3, day, tzinfo=UTC))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_kept_fields_are_exact_text(encoding):
    own = {"id": 2**70 + 1, "job": "noite", "tags": ["ç", True], "empty": None, "other": 1}
    options = Options(keep_field=("job", "id", "tags", "empty", "absent"))
    document = convert_article(json.dumps(article() | own).encode(encoding), options)
    assert document.fields == {"id": str(2**70 + 1), "job": "noite", "tags": '["ç", true]'}
    assert str(Options(keep_field=("b", "a,c", "b"))) == "keep_field=a%2Cc+b"


@pytest.mark.parametrize(
    ("code", "data"),
    [
        ("batch_file", article() | {"articles": []}),
        ("invalid_extractor", article() | {"selected_extractor": ["x"]}),
        ("missing_block", article() | {"newspaper4k": None}),
        ("missing_title", article(title="")),
        ("empty_body", article("")),
        ("invalid_json", None),
    ],
)
def test_a_rejection_names_its_article_whatever_the_stage(tmp_path, code, data):
    path = save(tmp_path / "2026-03-25.json", data)
    if data is None:
        path.write_text(path.read_text()[:-9])
    with pytest.raises(ArticleError) as raised:
        valid = stages.validate(stages.load(str(path)))
        stages.convert(valid, stages.resolve(valid))
    known = {"original_url": URL, "host": "example.org", "crawled_at": NOON.replace(hour=0)}
    known |= dict.fromkeys(("article_id", "address_id"), address_id(URL))
    assert raised.value.code == code and raised.value.facts.items() >= known.items()
