"""The self-check names each kind of fault in a writer that is broken on purpose."""

import pytest

from article_md.body import html, markdown
from article_md.body.html.convert import to_markdown
from article_md.body.markdown.check import checked
from article_md.gfm.render import render
from support.bodies import convert

HTML = """
<p>Foram 120 <b>obras</b> em <i>maio</i>, diz o <a href="/nota">aviso</a>.</p>
<ol start="7"><li>ponte<ul><li>norte</li></ul></li><li>túnel</li></ol>
<table><tr><th>rua</th><th>dia</th><th>hora</th></tr><tr><td>Sul</td><td></td><td>9h</td></tr></table>
<p><a href="https://example.org/foto"><img src="https://example.org/a.jpg"></a></p>
"""
MARKDOWN = """Foram 120 **obras** em *maio*, diz o [aviso](https://example.org/nota).

7. ponte
   - norte
8. túnel

| rua | dia | hora |
| --- | --- | --- |
| Sul | | 9h |

[![](https://example.org/a.jpg)](https://example.org/foto)
"""
BREAKS = [
    ("7. ponte", "1. ponte", "list_changed"),
    ("   - norte", "- norte", "list_changed"),
    ("   - norte", "   1. norte", "list_changed"),
    ("| Sul | | 9h |", "| Sul | 9h | |", "table_changed"),
    ("| Sul | | 9h |", "| Sul 9h | | |", "table_changed"),
    ("/nota", "/outra", "link_changed"),
    ("/foto", "/outra", "link_changed"),
    ("[aviso](https://example.org/nota)", "aviso", "link_changed"),
    ("o [aviso]", "[o aviso]", "link_changed"),
    ("**obras**", "obras", "emphasis_changed"),
    ("**obras**", "*obras*", "emphasis_changed"),
    ("em *maio*", "*em maio*", "emphasis_changed"),
]


@pytest.fixture
def break_writers(monkeypatch):
    def install(right, wrong):
        def spoil(text):
            assert right in text
            return text.replace(right, wrong)

        def broken_edits(source, title, result, page, rules):
            return checked(source, title, spoil(result), render(spoil(result)), rules)

        def broken_converter(tree):
            return spoil(to_markdown(tree).replace("|  |", "| |"))

        monkeypatch.setattr(html, "to_markdown", broken_converter)
        monkeypatch.setattr(markdown, "checked", broken_edits)

    return install


@pytest.mark.parametrize(
    ("source", "extractor"), [(HTML, "newspaper4k"), (MARKDOWN, "trafilatura")]
)
@pytest.mark.parametrize(("right", "wrong", "warning"), BREAKS)
def test_each_fault_earns_its_own_warning(break_writers, source, extractor, right, wrong, warning):
    assert convert(source, extractor).warnings == ()
    break_writers(right, wrong)
    assert convert(source, extractor).warnings == (warning,)


@pytest.mark.parametrize("wrong", ["", "12"])
def test_digits_are_words(break_writers, wrong):
    break_writers("120", wrong)
    assert convert(MARKDOWN, "trafilatura").warnings == ("text_lost",)
    assert convert(HTML).warnings == ("plain_conversion",)


def test_a_table_without_outer_pipes_is_checked(break_writers):
    break_writers("Sul | 9h", "Sul 9h |")
    assert convert("rua | hora\n--- | ---\nSul | 9h", "trafilatura").warnings == ("table_changed",)


def test_an_escape_that_an_autolink_swallows_is_seen(break_writers):
    break_writers("fim", "https://example.org/a\\*b")
    assert "link_changed" in convert("fim", "trafilatura").warnings


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("https://example.org/a*b", "https://example.org/a\\*b"),
        ("[^1]: uma nota", "[^1]: uma nota"),
    ],
)
def test_words_that_only_github_changes_are_seen(monkeypatch, text, written):
    monkeypatch.setattr(html, "to_markdown", lambda _: written)
    monkeypatch.setattr(html, "fence_addresses", str)
    assert "plain_conversion" in convert(f"<p>{text}</p>").warnings


def test_an_address_may_link_to_itself_but_not_replace_a_link(monkeypatch):
    address = "https://example.org/é?a=1&b=2"
    monkeypatch.setattr(html, "to_markdown", lambda _: f"Veja <{address}>")
    assert convert(f"Veja {address}").warnings == ()
    assert convert(f'Veja <a href="/outra">{address}</a>').warnings == ("link_changed",)


@pytest.mark.parametrize(
    "source",
    [
        'Veja o [aviso][1] e a [nota].\n\n[1]: /a "O aviso"\n[Nota]: <https://example.org/b>',
        "Veja [isto][] e ![a foto][f]\n\n[isto]:\n  /a\n[f]: https://example.org/a.jpg",
        "Veja [isto](https://example.org/a\\(b) agora",
        "1. um\n1. dois\n1. três",
        "2. ## um\n1. dois",
        "   3. um\n3. dois",
        "Veja https://example.org/a\xa0",
        "Em\n2020\\. Foi assim &#49;0 vezes, com `a&amp;b` e ?a=1&copy=2",
        "```\n1. um\n5. dois\n| a | b |\n```",
        "| a \\| b | [c](/c) |\n| 1<br>2 | **3** | 4 |",
        "Veja www.example.org, https://example.org/a_b e ana@example.org.",
        "# Ponte reaberta\n\n**Nota:**texto e [isto](javascript:void)",
    ],
)
def test_sound_markdown_earns_no_warning(source):
    assert convert(source, "trafilatura").warnings == ()


@pytest.mark.parametrize(
    "source",
    [
        '<ol reversed><li>um</li><li value="9">dois</li><li></li><li>três</li></ol>',
        "<table><tr><th rowspan=2>a</th><th>b</th></tr><tr><td><ul><li>c</ul></table>",
        '<b><a href="/a"><p>um</p><p>dois <b>três</b></p></a></b><pre><i>x</i></pre>',
        '<p><a href="javascript:void(0)">um</a> <i> </i> https://example.org/a</p>',
    ],
)
def test_sound_html_earns_no_warning(source):
    assert convert(source).warnings == ()
