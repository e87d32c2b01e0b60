"""Corrections, approvals and takedowns."""

import pickle

import pytest

from article_md import Options, convert_article, load_options
from article_md.model.addresses import address_id
from article_md.model.errors import ExcludedError
from support.articles import URL, article

AMP = article(canonical_link=URL) | {"crawled_url": f"{URL}/amp"}


@pytest.fixture
def rules(tmp_path):
    def rules(text, **others):
        (tmp_path / "sites.toml").write_bytes(text.encode())
        options = load_options(Options(site_rules=tmp_path / "sites.toml", **others))
        return pickle.loads(pickle.dumps(options))

    return rules


@pytest.mark.parametrize("editing", [{}, {"curate": True}], ids=str)
def test_corrections_outrank_every_source(rules, editing):
    options = rules(
        f'["{URL}"]\ntitle = "Ponte *nova*"\nsubtitle = ""\nauthors = "Ana; Rui"\n'
        'publish_date = 2026-07-10T08:30:00\n[example.org]\ntimezone = "Europe/Lisbon"',
        **editing,
    )
    html = "<h1>Ponte reaberta</h1><p>A ponte reabriu.</p>"
    data = article(html, meta_description="Obra", authors=["Erro"], publish_date="ontem")
    document = convert_article(data, options)
    assert document.markdown.startswith(
        "# Ponte \\*nova\\*\n\n**Autor:** Ana, Rui  \n**Publicado em:** 2026-07-10T08:30:00+01:00"
    )
    assert document.body.converted.markdown == "A ponte reabriu."
    assert document.metadata.sources["title"] == "site_rules"
    assert "unparsed_date" not in document.warnings


@pytest.mark.parametrize("name", [URL, f"{URL}/amp", f"HTTP://www.{URL[8:]}/?utm_source=a"])
def test_a_table_holds_for_a_copy_by_either_address(rules, name):
    options = rules(f'["{name}"]\ntitle = "Outro"')
    assert convert_article(AMP, options).metadata.title == "Outro"
    other = article() | {"crawled_url": f"{URL}-2"}
    assert convert_article(other, options) == convert_article(other)


def test_a_title_rescues_an_article_that_has_none(rules):
    document = convert_article(article(title=""), rules(f'["{URL}"]\ntitle = "Ponte"'))
    assert document.metadata.title == "Ponte"


def test_appended_tables_add_to_earlier_ones(rules):
    site_rules = rules(
        f'["example.org"]\ndrop = ["a"]\nlanguage = "pt"\n["{URL}"]\ndrop = "b"\ntitle = "Um"\n'
        f'["example.org"] # again\ndrop = ["c"]\n[Example.org]\nlanguage = "gl"\n'
        f'  ["{URL}"]\ntitle = """\n[Vídeo] Dois"""\n["{URL}/"]\ndrop = ["d", "# ["]\n'
    ).rules
    merged = site_rules.for_article("example.org", [address_id(URL)])
    assert (merged.title, merged.language) == ("[Vídeo] Dois", "gl")
    assert merged.drop == ("# [", "a", "b", "c", "d")
    assert site_rules.host_tables == {"example.org": "example.org"}
    assert site_rules.article_tables == {address_id(URL): URL}


def test_the_digest_follows_what_the_rules_say(rules):
    def digest(text):
        return rules(f'["{URL}"]\n{text}').rules.for_article(None, [address_id(URL)]).digest

    assert digest("") is digest("exclude = false") is None
    assert digest('drop = ["a", "b"]') == digest('DROP = ["b", "a"] # why')
    texts = ('subtitle = ""', 'subtitle = "a"', "authors = []", "approved = true", "")
    assert len(set(map(digest, texts))) == len(texts)


@pytest.mark.parametrize(
    "text",
    [f'["{URL}"]\nexclude = true', f'[example.org]\nexclude = true\n["{URL}"]\nexclude = false'],
)
@pytest.mark.parametrize("data", [AMP, AMP | {"selected_extractor": None}])
def test_an_excluded_article_leaves_only_its_ids(rules, text, data):
    with pytest.raises(ExcludedError) as raised:
        convert_article(data, rules(text))
    ids = dict.fromkeys(("article_id", "page_id"), address_id(URL))
    ids["address_id"] = address_id(f"{URL}/amp")
    assert (raised.value.code, raised.value.facts) == ("excluded", {"host": "example.org"} | ids)


def test_a_short_link_does_not_bring_back_an_excluded_host(rules):
    with pytest.raises(ExcludedError):
        short = AMP | {"crawled_url": "https://curto.example/x7"}
        convert_article(short, rules("[example.org]\nexclude = true"))


def test_approval_makes_a_doubted_document_ready(rules):
    doubted = article("<p>A ponte.</p><canvas></canvas>")
    assert convert_article(article()).verdict == "ready"
    assert convert_article(doubted).verdict == "review"
    assert convert_article(doubted, rules(f'["{URL}"]\napproved = true')).verdict == "ready"


@pytest.mark.parametrize(
    "line", ['publish_date = "03/04/2026"', "authors = [1]", 'title = ""', "approved = 1"]
)
def test_a_bad_value_is_named_by_the_line_of_its_own_table(rules, line):
    key = line.split()[0]
    good = 'publish_date = 2026-04-03\nauthors = []\ntitle = "a"\napproved = true'
    with pytest.raises(ValueError, match=f"line 8: {key} must be"):
        rules(f'["{URL}"]\n{good}\n["{URL}"]\n\n{line}')


@pytest.mark.parametrize("key", ["approved", "dismissed"])
@pytest.mark.parametrize("value", ['"true"', '""', '"3f9c2a"', '["3f9c2a71b04e", "x"]', "[true]"])
def test_what_is_no_version_is_refused(rules, key, value):
    with pytest.raises(ValueError, match=f"line 2: {key} must be .*a version as"):
        rules(f'["{URL}"]\n{key} = {value}')


def test_only_one_articles_versions_can_be_dismissed(rules):
    with pytest.raises(ValueError, match="dismissed must be a version"):
        rules(f'["{URL}"]\ndismissed = true')
    with pytest.raises(ValueError, match="dismissed is for one article"):
        rules('["example.org"]\ndismissed = "3f9c2a71b04e"')
