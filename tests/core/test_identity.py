"""An article's id, the time of its crawl, and the crawler's own fields."""

import json
import os
import pickle
from datetime import UTC, datetime
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from article_md import ArticleError, Options, convert_article, stages
from article_md.metadata.dates import date_in_path
from article_md.model.addresses import address_id
from support.articles import URL, article, save
from support.seeded import seeded

SITE = "https://diario.example"
STORY = f"{SITE}/cidade/ponte-velha-reaberta-hoje"
NOON = datetime(2026, 3, 25, 12, tzinfo=UTC)


def crawl(address, canonical=None, **others):
    data = article(title="Ponte Velha é reaberta hoje", canonical_link=canonical)
    return convert_article(data | {"crawled_url": address} | others)


@pytest.mark.parametrize(
    "spelling",
    [
        "http://WWW.Diário.example:80/ação,1/?id=2",
        "https://xn--dirio-yqa.example.:443/a%c3%a7%C3%A3o%2c%31?utm_source=feed&id=2#comments",
        "https://reader@diário.example/ação,1?id=2&fbclid=x#/",
    ],
)
def test_spellings_of_an_address_have_one_id(spelling):
    assert address_id(spelling) == address_id("https://diário.example/ação,1?id=2")


def test_other_pages_have_other_ids():
    ends = ["", ":8080", "/a", "/A", "/a/b", "/a%2Fb", "/a?id=1", "/a?id=2", "/#/1", "/#/2", "/#!3"]
    assert len({address_id(SITE + end) for end in [*ends, "/%E7", "/%E8"]}) == len(ends) + 2


@seeded()
@given(st.text(st.characters(exclude_characters="#%&+/=?", exclude_categories=["C", "Z"])))
def test_escaping_never_changes_an_id(name):
    assert address_id(f"{SITE}/{quote(name)}") == address_id(f"{SITE}/{name}")


@pytest.mark.parametrize(
    ("copy", "canonical"),
    [
        (f"{STORY}/amp/", STORY),
        (f"{STORY}?ref=rss", STORY),
        (f"{SITE}/cidade/titulo-antigo", STORY),
        (f"{SITE}/?p=81", STORY),
        (f"{SITE}/", STORY),
        ("https://curto.example/x7Kp", STORY),
        (f"https://cache.example/c/s/{STORY.removeprefix('https://')}", STORY),
        ("https://m.diario.example/obra?amp=1", f"{SITE}/obra"),
        ("https://curto.example/x7Kp", f"{SITE}/obra"),
        (f"{SITE}/artigo/8172/ponte-velha-reaberta", f"{SITE}/artigo/8172"),
        (f"{SITE}/ponte-velha-reaberta-817263", f"{SITE}/obras-ficam-prontas-817263"),
        (f"{SITE}/ler.php?id=7&origem=capa", f"{SITE}/ler.php?id=7"),
    ],
)
def test_a_copy_has_the_id_of_its_canonical_address(copy, canonical):
    document = crawl(copy, canonical)
    assert document.article_id == crawl(canonical).article_id == address_id(canonical)
    assert document.address_id == address_id(copy)


@pytest.mark.parametrize(
    ("address", "claim"),
    [
        *((STORY, SITE + end) for end in ("/", "/index.html", "/pt-br/", "/cidade/", "/politica")),
        *((STORY, SITE + end) for end in ("/tag/ponte", "/noticias/page/2", "/2026/03/")),
        *((STORY, SITE + end) for end in ("/404.html", "/pagina-nao-encontrada", "/login?id=3")),
        (STORY, f"{SITE}/cidade/feira-do-livro-bate-recorde"),
        (STORY, "https://agencia.example/ponte-velha-reaberta-hoje"),
        (f"{STORY}?page=2", STORY),
        (f"{SITE}/obras-e-vias-publicas/viaduto", f"{SITE}/obras-e-vias-publicas"),
        (f"{SITE}/ler.php?id=7", f"{SITE}/ler.php"),
        (f"{SITE}/ler.php?n=7", f"{SITE}/ler.php"),
        (f"{SITE}/app#/noticia/7", f"{SITE}/app"),
        ("https://curto.example/x7Kp", f"{SITE}/"),
    ],
)
def test_a_claim_that_may_be_another_pages_is_not_believed(address, claim):
    assert crawl(address, claim).article_id == address_id(address)


def test_either_extractor_may_give_the_canonical_address():
    trafilatura = {"canonical_url": STORY}
    assert crawl(f"{STORY}/amp", SITE, trafilatura=trafilatura).article_id == address_id(STORY)
    short = {"canonical_url": f"{SITE}/a/8172"}
    assert crawl(STORY, STORY, trafilatura=short).article_id == address_id(STORY)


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
