import pytest

from article_md import ArticleError, Options, convert_article
from support.articles import article


def words(count, step=1):
    return " ".join(f"palavra{number * step % count}" for number in range(count))


def beside(body, first, second):
    others = {"trafilatura": {"text": first}, "readability": {"cleaned_html": f"<p>{second}</p>"}}
    return article(f"<p>{body}</p>") | others


STUB = beside(words(24), words(100), f"Menu {words(100)} Assine")


@pytest.mark.parametrize("data", [STUB, beside("桥开了", *["大桥今天重新开放了" * 12] * 2)])
def test_a_stub_is_rejected_with_its_remedy(data):
    with pytest.raises(ArticleError, match=r"other two share 10\d.*--fallback-extractor") as raised:
        convert_article(data)
    assert raised.value.code == "stub_body"
    assert raised.value.facts["usable_extractors"] == ["trafilatura", "readability"]


@pytest.mark.parametrize(
    "data",
    [
        beside(words(25), words(100), words(100)),
        beside("Curto.", words(99), words(99)),
        beside("Curto.", words(500), ""),
        beside("Curto.", words(500), words(500, step=7)),  # the same words, in another text
    ],
)
def test_a_short_body_is_no_stub_unless_two_agree_on_far_more(data):
    assert convert_article(data).body.extractor == "newspaper4k"


@pytest.mark.parametrize("rescue", ["fallback_extractor", "curate"])
def test_another_extractor_rescues_it(rescue):
    assert convert_article(STUB, Options(**{rescue: True})).body.converted.word_count >= 100


def test_a_named_extractor_is_taken_as_it_is(tmp_path):
    (rules := tmp_path / "sites.toml").write_text('[example.org]\nextractor = "newspaper4k"')
    for naming in ({"extractor": "newspaper4k"}, {"site_rules": rules}):
        document = convert_article(STUB, Options(fallback_extractor=True, **naming))
        assert document.body.converted.word_count == 24
