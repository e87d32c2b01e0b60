"""The words that `history` shows between two versions."""

import random
import re
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from article_md.views.changes import changed_words, side_by_side
from support.seeded import seeded

STORY = (
    "# Bridge reopens\n\n"
    "After eight months of work the old bridge reopened at 6h on Monday, to the relief of all.\n\n"
    "Buses return to their usual routes next week, the council said in a note.\n"
)


def prose(seed, count, paragraph=50):
    vocabulary = [f"w{rank}" for rank in range(3000)]
    weights = [1 / (rank + 1) for rank in range(3000)]
    words = random.Random(seed).choices(vocabulary, weights, k=count)
    return "\n\n".join(" ".join(words[at : at + paragraph]) for at in range(0, count, paragraph))


def test_each_place_has_a_line_with_some_context():
    assert changed_words(STORY, STORY.replace("6h", "7h").replace(" in a note", "")) == [
        "…the old bridge reopened at [-6h-]{+7h+} on Monday, to the relief…",
        "…routes next week, the council [-said in a note.-]{+said.+}",
    ]


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("at 6h on Monday", "at 7h on Friday", "at [-6h-]{+7h+} on [-Monday-]{+Friday+}"),
        ("the old bridge", "the bridge", "the [-old-] bridge"),
        ("the bridge", "the old bridge", "the {+old+} bridge"),
        ("", "New text", "{+New text+}"),
        ("Old text", "", "[-Old text-]"),
        (
            "大桥于周一早上6点重新开放。",
            "大桥于周一早上7点重新开放。",
            "…于周一早上[-6-]{+7+}点重新开放…",
        ),
        ("橋は月曜日に開通した。", "橋は火曜日に開通した。", "橋は[-月-]{+火+}曜日に開通…"),
        ("red", "\x1b[31mred\u202e\ud800", r"[-red-]{+\x1b[31mred\u202e\ud800+}"),
    ],
)
def test_a_change(old, new, line):
    assert changed_words(old, new) == [line]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "  \n"])
def test_line_ends_are_no_change(end):
    assert changed_words(STORY, "\ufeff" + STORY.replace("\n", end)) == []


def test_what_is_long_is_shortened():
    (line,) = changed_words(STORY, STORY + prose(1, 1030))
    assert "(1,000 words left out)" in line and len(line) < 300
    (line,) = changed_words("a", "b" * 5200)
    assert "(5,000 characters left out)" in line and len(line) < 300


@pytest.mark.parametrize("paragraph", [1, 50, 50_000])
def test_unrelated_texts_are_quick_and_brief(paragraph):
    old, new = prose(1, 50_000, paragraph), prose(2, 50_000, paragraph)
    start = time.process_time()
    lines = changed_words(old, new)
    assert time.process_time() - start < 5
    assert 0 < len(lines) < 20 and "words left out" in lines[0]


def test_a_change_in_every_paragraph_of_a_long_text_is_found():
    old = prose(1, 50_000)
    lines = changed_words(old, old.replace("\n\n", " more\n\n"))
    assert len(lines) == 999 and all("{+more+}" in line and "[-" not in line for line in lines)


@seeded(200)
@given(*[st.lists(st.sampled_from(["a", "b", "c", "d\n"]), max_size=25).map(" ".join)] * 2)
def test_the_marked_words_account_for_the_whole_difference(old, new):
    shown = " ".join(changed_words(old, new))
    went = " ".join(re.findall(r"\[-(.*?)-\]", shown)).split()
    came = " ".join(re.findall(r"\{\+(.*?)\+\}", shown)).split()
    assert sorted(old.split() + came) == sorted(new.split() + went)
    assert shown or old.split() == new.split()


def test_side_by_side_marks_the_words_that_differ_in_paragraphs_that_correspond():
    same = [[("Title", False)]]
    assert side_by_side("Title\nIt opens at six", "Title\nIt opens at ten") == [
        (same, same),
        ([[(" It opens at", False), (" six", True)]], [[(" It opens at", False), (" ten", True)]]),
    ]


def test_side_by_side_has_nothing_beside_a_paragraph_that_came_or_went():
    assert side_by_side("One", "One\nTwo")[1] == ([], [[(" Two", True)]])
    assert side_by_side("One", "") == [([[(" One", True)]], [])]
    assert side_by_side("", "") == []


@given(*[st.lists(st.sampled_from(["a", "a b", "b c d", "橋が開く"]))] * 2)
def test_each_side_has_its_whole_text_in_order(old, new):
    rows = side_by_side("\n".join(old), "\n".join(new))
    for side, text in enumerate((old, new)):
        shown = ("".join(words for words, _ in each) for row in rows for each in row[side])
        assert list(map(str.strip, shown)) == text
