import re

import pytest

from article_md import ArticleError, Options, convert_article, load_options
from support.articles import EXAMPLES, article

EDITING = pytest.mark.parametrize("editing", [{}, {"tidy": True}, {"curate": True}], ids=str)


@pytest.fixture
def rules(tmp_path):
    def rules(text, **others):
        (tmp_path / "sites.toml").write_bytes(text.encode())
        return load_options(Options(site_rules=tmp_path / "sites.toml", **others))

    return rules


def at(host, *arguments, **block):
    return article(*arguments, **block) | {"crawled_url": f"https://{host}/a"}


@EDITING
@pytest.mark.parametrize(
    "text",
    [
        '["example.org"]\nsite_name = "A"\nlanguage = "gl"\n["sul.example.org"]\nsite_name = "B"',
        '[sul.example.org]\nsite_name = "B"\n[example.org]\nsite_name = "A"\nlanguage = "gl"',
        '\ufeff\r\n[Example.ORG]\r\n\r\nSite_Name = "A"\r\nLANGUAGE = "gl"\r\n'
        '["SUL.example.org"]\r\nsite_name = "B"\r\n',
    ],
)
def test_each_key_comes_from_the_most_specific_host(rules, text, editing):
    options = rules(text, **editing)

    def named(host):
        metadata = convert_article(at(host, meta_site_name="Errado"), options).metadata
        return metadata.site_name, metadata.language == "gl"

    assert named("example.org") == named("WWW.example.org:8080") == ("A", True)
    assert named("m.sul.example.org") == ("B", True)
    assert named("notexample.org") == named("example.org.example") == ("Errado", False)


@EDITING
def test_the_extractor_gives_way_only_to_the_option(rules, editing):
    data = article() | {"trafilatura": {"markdown": "A ponte reabriu."}}
    text = '[example.org]\nextractor = "Trafilatura"'
    assert convert_article(data, rules(text, **editing)).body.extractor == "trafilatura"
    forced = rules(text, extractor="newspaper4k", **editing)
    assert convert_article(data, forced).body.extractor == "newspaper4k"


def test_a_rule_never_changes_the_address_that_chose_it(rules):
    data = article(canonical_link="https://example.org/a") | {"crawled_url": None}
    data["trafilatura"] = {"markdown": "Outro.", "canonical_url": "https://other.example/a"}
    document = convert_article(data, rules('[example.org]\nextractor = "trafilatura"'))
    assert document.body.extractor == "trafilatura"
    assert document.metadata.original_url == "https://example.org/a"


@EDITING
@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("2025-01-10T08:30:00", "2025-01-10T08:30:00+00:00"),
        ("2025-07-10 08:30", "2025-07-10T08:30:00+01:00"),
        ("10 Jul 2025 08:30", "2025-07-10T08:30:00+01:00"),
        ("10/07/2025 às 8h30", "2025-07-10T08:30:00+01:00"),
        ("2025-07-10T08:30:00-03:00", "2025-07-10T08:30:00-03:00"),
        ("10 de julho de 2025 08:30 BRT", "2025-07-10"),
        ("2025-07-10", "2025-07-10"),
        ("2025-07-10 00:00:00", "2025-07-10"),
        ("10/07/25", "2025-07-10"),
    ],
)
def test_zone_and_order_supply_only_what_is_open(rules, written, expected, editing):
    options = rules('[example.org]\ntimezone = "europe/lisbon"\ndate_order = "dmy"', **editing)
    assert convert_article(article(publish_date=written), options).metadata.publish_date == expected


@EDITING
def test_paragraphs_go_by_their_opening_words(rules, editing):
    kept = ["A ponte reabriu, e o Clube do leitor foi ver.", "Clubes vizinhos também foram lá."]
    html = (
        f"<p><b>CLUBE</b>  do leitor: a ponte em fotos.</p><p>{kept[0]}</p>"
        f"<blockquote><p>D’água e de vento, a ponte.</p></blockquote><p>{kept[1]}</p>"
    )
    options = rules("""[example.org]\ndrop = ["Clube", "d'água"]""", **editing)
    document = convert_article(article(html), options)
    assert document.body.converted.markdown == "\n\n".join(kept)
    assert document.body.converted.word_count == len(" ".join(kept).split())
    assert "site_rule_dropped" in document.warnings


def test_the_example_files_work_together():
    folder = EXAMPLES / "templates"
    options = Options(template=folder / "note.md.j2", site_rules=folder / "sites.toml")
    markdown = convert_article((EXAMPLES / "articles/ponte.json").read_bytes(), options).markdown
    assert "\nRedação · [Diário da Serra](https://diario.example/ponte), 2026-08-20\n" in markdown


def test_code_is_no_paragraph(rules):
    data = article("<pre>a\n\nClube b</pre>")
    assert convert_article(data, rules('[example.org]\ndrop = "Clube"')) == convert_article(data)


def test_dropping_everything_is_a_rejection(rules):
    with pytest.raises(ArticleError, match="drop rule"):
        convert_article(article(), rules('[example.org]\ndrop = ["A ponte"]'))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("language = pt", "not TOML"),
        ('sitename = "A"', "unknown key 'sitename'"),
        ('extractor = "goose"', "extractor must be one of"),
        ('timezone = "Mars/Olympus"', "timezone must be a time zone"),
        ('date_order = "day"', "date_order must be one of DMY"),
        ('language = "Brazilian Portuguese"', "language must be"),
        ("site_name = 3", "site_name must be"),
        ('DROP = ["b"]', "drop is given twice"),
        ("approved = true", "approved is for one article"),
        ('exclude = "yes"', "exclude must be true or false"),
        ('["a.example/ponte"]\ndrop = "b"', "not a host's name"),
        ("[https://a.example/ponte]", "Put the address in quotes"),
        ('[["a.example"]]\ndrop = "b"', "one pair of brackets"),
        ('[sites."a.example"]\ndrop = "b"', "not a host's name"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(rules, line, cause):
    with pytest.raises(ValueError, match=f"sites.toml, line 6: .*{re.escape(cause)}"):
        rules(f'[example.org]\ndrop = [\n"a",\n]\n\n{line}\n\n[b.example]\nlanguage = "pt"\n')


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('\nlanguage = "pt"', "must stand in a table"),
        ('[a.example]\ndrop = [\n"",\n]', "list"),
    ],
)
def test_other_faults_have_their_line_too(rules, text, cause):
    with pytest.raises(ValueError, match=f"line 2: .*{cause}"):
        rules(text)
