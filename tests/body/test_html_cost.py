"""Pages that would swell when parsed, padded or rendered. Time is for benchmarks/fuzz_cost.py."""

import random

import pytest

from article_md import ArticleError
from article_md.body.html.guard import affordable
from article_md.body.html.parse import parse
from support.bodies import body_of, convert, from_html
from support.reading import page

LONG = "w" * 5000


def repeat(fragment, times):
    return "".join(fragment.format(n=n) for n in range(times))


@pytest.mark.parametrize(
    "html",
    [
        repeat("<p><font color=#{n}>word</p>", 1000),
        repeat('<p><B title="{n}>">word</p>', 1000),
        repeat("<ul><li><i id={n}>word</ul>", 1000),
        "<p>" + repeat("<b id={n}>", 500) + "<p>word" * 1000,
    ],
    ids=["font", "bracket in a value", "in lists", "all at the start"],
)
def test_unclosed_formatting_is_not_copied_into_every_block(html):
    assert sum(1 for _ in parse(html).traverse()) < 60_000
    document = convert(html)
    assert page(body_of(document)).text().split() == ["word"] * 1000
    assert "plain_conversion" in document.warnings


def test_closed_formatting_survives_beside_the_unclosed():
    assert "*fine*" in from_html("<p><i>fine</i></p>" + repeat("<p><font size={n}>word</p>", 1000))


@pytest.mark.parametrize(
    "html",
    [
        repeat("<p><b>bold</b> <a href=/{n}>link</a> <font size={n}>word</font></p>", 2000),
        "<p><font face=serif>word</p>" * 3000,
        "<script>" + repeat("<b id={n}><div>", 7000) + "</script>word",
        "<table>" + "<tr><td><p>a<td><p>b" * 4000,
    ],
    ids=["closed", "all alike", "in a script", "implied end tags"],
)
def test_a_long_sound_page_is_parsed_as_it_is(html):
    assert affordable(html) == html


def test_random_unclosed_tags_keep_the_tree_small_and_the_words_whole():
    chance = random.Random(7)
    tags = ["<b id={n}>", "<font size={n}>", "<a href={n}>", "</b>", "</font>", "<p>", "</p>"]
    tags += ["<div></div>", "<li>", "<!-- <b> -->", "<table><td></b></table>"]
    for _ in range(20):
        html = repeat("".join(chance.choices(tags, k=4)) + "<p>word ", 600)
        body = parse(html)
        assert sum(1 for _ in body.traverse()) < 80_000
        assert body.text().count("word") == 600


def test_surplus_attributes_are_left_out():
    html = f"<div{repeat(' a{n}', 20_000)}>word</div>"
    assert len(parse(html).css_first("div").attributes) == 200
    assert from_html(html) == "word"


@pytest.mark.parametrize(
    "html",
    [
        f"<a href=/{LONG}>" + "<p>word " * 500,
        f"<p><a href=/{LONG}>" + "<p>word " * 500,
        f"<a href=/ title={LONG}>" + "word<br><br>" * 500,
        f"<a href=/{LONG}>" + "word <marquee><a href=/b>b</a></marquee> " * 500,
        f"<a href=/{LONG}>" + repeat("word <embed src=http://a.example/{n}>", 500),
        f"<base href=/{LONG}/>" + repeat("<a href={n}>word</a> ", 500),
        f"<base href=/{LONG}/>" + repeat("<a href=https://?{n}>word</a> ", 500),
    ],
    ids=["blocks", "reopened", "title", "inner links", "players", "base", "base without a host"],
)
def test_a_long_address_is_not_written_without_end(html):
    document = convert(html)
    assert len(document.markdown) < 100_000 + 8 * len(html)
    assert page(body_of(document)).text().count("word") == 500
    assert "plain_conversion" in document.warnings


@pytest.mark.parametrize(
    "html",
    [
        "<table><tr>" + "<th>word" * 500 + "<tr><td>word" * 500,
        "<table>" + "<tr><th rowspan=0 colspan=100>word" * 1000,
        ("<table><tr>" + "<th>word" * 90 + "<tr><td>word" * 90 + "</table>") * 30,
    ],
    ids=["ragged", "spans", "many ragged"],
)
def test_a_table_is_not_padded_far_beyond_its_cells(html):
    markdown = from_html(html)
    assert len(markdown) < 150_000 + 2 * len(html)
    assert markdown.count("word") == html.count("word")


def test_marks_around_very_many_blocks_are_not_written_in_them_all():
    document = convert("<b><i><u><s><sub><sup>" + "<p>word" * 11_000)
    paragraphs = body_of(document).split("\n\n")
    assert (len(paragraphs), paragraphs[-1]) == (11_000, "word")
    assert "<u>word</u>" in paragraphs[0]
    assert "plain_conversion" in document.warnings


def test_a_wide_table_stays_a_table():
    shown = page(from_html("<table><tr>" + "<th>a" * 1000 + "<tr>" + "<td>b" * 1000))
    assert (len(shown.css("th")), len(shown.css("td"))) == (1000, 1000)


def test_a_wider_table_becomes_paragraphs():
    assert from_html("<table><tr>" + "<th>a" * 1001).split("\n\n") == ["a"] * 1001


@pytest.mark.parametrize(
    ("html", "code"),
    [
        ("<blockquote><ul><li>" * 10 + "<pre>" + "x\n" * 20_000, "too_large"),
        ("<blockquote><ol><li>" * 10 + "x<br>" * 20_000, "too_large"),
        ("<span>" * 20_000 + "</x>" * 20_000, "too_deep"),
        ("<div><b></i>" * 20_000, "too_deep"),
        ("<option><span>" * 20_000, "too_deep"),
    ],
    ids=["indented code", "indented lines", "stray end tags", "open blocks", "options"],
)
def test_what_cannot_be_made_plainer_is_refused_by_name(html, code):
    with pytest.raises(ArticleError) as raised:
        convert(html)
    assert raised.value.code == code
