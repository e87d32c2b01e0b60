"""What counts as a site's own text, and which rules are safe to suggest for it."""

import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from article_md.editing.drop import Unit
from article_md.views.suggest.articles import read_article
from article_md.views.suggest.recurring import recurring_passages
from article_md.views.suggest.rules_file import rules_file
from article_md.views.suggest.sites import SiteSuggestions
from article_md.views.suggest.stories import distinct_stories
from article_md.views.suggest.trial import Suggestion, Trial
from support.articles import prose
from support.seeded import seeded

APPEAL = "Support our newsroom today."
LONG = (
    "This paper is funded by its readers alone, and " + "every gift keeps it free. " * 5 + "Give."
)


def story(number, *more, title=None, body=None):
    blocks = [body or f"{prose(number)}\n\n{prose(-number - 1)}", *more]
    title = title or prose(number, words=5)
    return read_article(str(number), f"https://a.example/{number}", title, "\n\n".join(blocks))


def stories(count, *more, start=0):
    return [story(number, *more) for number in range(start, start + count)]


def tried(articles):
    trial = Trial(recurring_passages(distinct_stories(articles)))
    for article in articles:
        trial.add(article, is_counted=True)
    return trial.suggestions()


def rules(articles):
    return {found.opening for found in tried(articles) if found.openings}


def test_an_appeal_a_menu_and_a_logo_are_found_in_any_spelling():
    junk = ["- Home\n- Sport", "![](https://a.example/logo.png)"]
    articles = [story(n, APPEAL.upper() if n == 0 else APPEAL, *junk) for n in range(6)]
    found = tried(articles + stories(4, start=6))
    assert {one.opening for one in found} == {APPEAL, "Home", "Sport", "https://a.example/logo.png"}
    assert {one.articles for one in found} == {6}


@pytest.mark.parametrize(
    ("with_it", "without", "is_found"),
    [(4, 0, False), (2, 3, False), (3, 2, True), (5, 25, False), (6, 24, True), (20, 380, True)],
)
def test_how_often_is_often_enough(with_it, without, is_found):
    articles = stories(with_it, APPEAL) + stories(without, start=with_it)
    assert rules(articles) == ({APPEAL} if is_found else set())


@pytest.mark.parametrize("block", ["## Verdict", "**Verdict**", "**Verdict:**", "12", r"\* \* \*"])
def test_headings_and_marks_are_no_evidence(block):
    assert not rules([story(n, block, prose(100 + n)) for n in range(8)])


def test_nor_is_an_item_of_lists_that_are_otherwise_new():
    assert not rules([story(n, f"- Salt\n- {prose(n, 2)}\n- {prose(n, 3)}") for n in range(8)])


def test_nor_is_the_background_of_a_running_story():
    background = "The harbour strike began in March, when talks on pay broke down."
    running = [story(n, background, APPEAL, title=f"Harbour strike, day {n}") for n in range(4)]
    assert rules(running + stories(6, start=4)) == {APPEAL}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("**Read also:** [{}](https://a.example/more)", {"Read also:"}),
        ("Source: [{}](https://b.example/study)", set()),
        ("Update: [{}](https://a.example/more) and the road is shut.", set()),
        ("Correction: {}", set()),
    ],
)
def test_a_label_is_found_only_before_one_of_the_sites_headlines(line, expected):
    assert rules([story(n, line.format(prose(100 + n, 6))) for n in range(6)]) == expected


def test_recrawls_count_once():
    crawls = [story(n, APPEAL)._replace(id="same") for n in range(6)]
    assert not rules(crawls + stories(5, start=6))


@pytest.mark.parametrize(
    ("paragraphs", "own_words", "title"),
    [(1, 0, None), (2, 20, "One headline"), (4, 30, None), (2, 20, "{shared} {number}")],
    ids=["nothing new", "same headline", "a new lead", "the headline is in the shared text"],
)
def test_copies_of_one_story_count_once(paragraphs, own_words, title):
    shared = "\n\n".join(prose(500 + n) for n in range(paragraphs))
    copies = [
        story(
            n,
            shared,
            body=prose(n, own_words) if own_words else " ",
            title=title and title.format(shared=prose(500, 1), number=n),
        )
        for n in range(6)
    ]
    assert len(distinct_stories(copies)) == 1
    assert not rules(copies) and not rules(copies + stories(5, start=6))


def test_pages_that_are_mostly_sidebar_are_no_copies():
    teasers = [prose(500 + n) for n in range(8)]
    assert len(rules(stories(6, "\n".join(f"- {teaser}" for teaser in teasers)))) == 8


@pytest.mark.parametrize(
    ("junk", "other"),
    [
        ("Advertising", story(9, "Advertising fell by a tenth last year.")),
        ("Advertising", story(9, "## Advertising in decline")),
        ("Photo: staff", story(9, "![](https://a.example/flood.jpg) Photo: staff")),
        ("- More", story(9, "- More\n  - rain fell than in any other May")),
        ("![](https://a.example/i.php)", story(9, "![](https://a.example/i.php?id=7)")),
        (APPEAL, story(9, body=APPEAL)),
        (prose(9), story(9)),  # a teaser, which is its own article's lead
    ],
)
def test_a_rule_that_would_take_real_content_is_left_out(junk, other):
    assert rules(stories(6, junk))
    [found] = tried([*stories(6, junk), other])
    assert not found.openings and other.address in found.objection


def test_a_long_text_is_named_by_its_opening_unless_real_text_opens_so():
    [opening] = rules(stories(6, LONG))
    assert LONG.startswith(opening) and len(opening) < 80
    assert rules([*stories(6, LONG), story(9, f"{opening} reporter in work.")]) == {LONG}


awkward = st.text(st.sampled_from("\"'\\#[]\n\r\t\0\x1b\x7f\x85\u2028\u202e a🙂"), min_size=1)


@seeded()
@given(awkward | st.text(min_size=1), awkward)
def test_any_text_gives_valid_toml_that_a_terminal_can_show(text, other):
    unit = Unit("paragraph", text + other)
    found = [Suggestion(unit, [text], 3, other), Suggestion(unit, [], 3, other, other)]
    written = rules_file([SiteSuggestions("a.example", 5, found)])
    assert tomllib.loads(written) == {"a.example": {"drop": [text]}}
    assert written.replace("\n", "").isprintable()
