"""Changing the rules file: what it then means, what is kept, and saving it safely."""

import json
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from article_md.model.addresses import address_id
from article_md.model.errors import BadFileError
from article_md.model.options import OptionFile
from article_md.model.text import normalise_lines, one_line
from article_md.options import rules_editing
from article_md.options.rules_editing import (
    Change,
    Decision,
    changed_rules,
    decisions_in,
    save_changes,
    undoing,
)
from article_md.options.site_rules import parse_site_rules
from support.seeded import seeded

STAMP = "2026-12-31 10:42"
STORY = "https://a.example/story"
HOSTILE = "a\"b'c\\e\n]\r#\x00\x1b\x7f\u2028é😀'''\"\"\"\n[x]"


def changed(text, *changes):
    return changed_rules(text, [Change(*change) for change in changes], STAMP)


def test_a_new_table_is_stamped_and_undoing_it_restores_every_byte():
    text = "\ufeff# Mine\r\n\r\n[ b.example ]  # why\r\nDROP=[ 'x' ]\r\n"
    after = changed(text, (STORY, "title", "set", "T"), (STORY, "drop", "add", "Ad"))
    added = f'\n["{STORY}"]\ntitle = "T"  # {STAMP}\ndrop = [\n    "Ad",  # {STAMP}\n]\n'
    assert after == text + added.replace("\n", "\r\n")
    decisions = decisions_in(after)
    assert decisions == [
        Decision("b.example", "drop", "x", True, ""),
        Decision(STORY, "title", "T", False, STAMP),
        Decision(STORY, "drop", "Ad", True, STAMP),
    ]
    assert changed(after, *map(undoing, decisions[1:])) == text


def test_one_approved_version_is_plain_text_and_keeps_its_stamp():
    one = changed(f'["{STORY}"]\napproved = true\n', (STORY, "approved", "add", "v1"))
    assert one == f'["{STORY}"]\napproved = "v1"  # {STAMP}\n'
    assert changed_rules(one, [Change(STORY, "approved", "add", "v1")], "2027-01-01 00:00") == one
    two = changed(one, (STORY, "approved", "add", "v2"))
    assert tomllib.loads(two) == {STORY: {"approved": ["v1", "v2"]}}
    assert changed(two, (STORY, "approved", "remove", "v2")) == one
    assert changed(one, (STORY, "approved", "remove", "v1")) == ""


def test_dismissed_versions_add_up_and_are_undone_one_by_one():
    first, second = ((STORY, "dismissed", "add", digit * 12) for digit in "12")
    both = changed("", first, second, first)
    assert tomllib.loads(both) == {STORY: {"dismissed": ["1" * 12, "2" * 12]}}
    earlier, later = map(undoing, decisions_in(both))
    assert changed(both, later) == changed("", first)
    assert changed(both, earlier, later) == ""


def test_a_version_that_two_tables_dismiss_comes_back_with_one_undo():
    text = "".join(f'["{name}"]\ndismissed = "{"a" * 12}"\n' for name in (STORY, f"{STORY}/"))
    assert changed(text, undoing(decisions_in(text)[0])) == ""


def test_removing_an_approval_does_not_bring_back_an_older_one():
    text = f'["{STORY}/"]\napproved = true\n["{STORY}"]\napproved = "v1"\n'
    assert changed(text, (STORY, "approved", "remove", "v1")) == ""


def test_an_emptied_table_stays_for_a_comment_of_the_users():
    text = "[a.example]\nexclude = true # Legal asked\n"
    assert changed(text, ("A.example", "exclude", "unset")) == "[a.example]\n# Legal asked\n"


def test_hostile_values_stay_text():
    table = f"{STORY}/{HOSTILE}"
    after = changed("", (table, "title", "set", HOSTILE), (table, "drop", "add", HOSTILE))
    assert tomllib.loads(after) == {table: {"title": HOSTILE, "drop": [HOSTILE]}}
    assert [(one.table, one.value) for one in decisions_in(after)] == [(table, HOSTILE)] * 2


NAMES = {
    "a.example": ['"a.example"', "a.example", " A . 'Example' ", '"a.example."'],
    "b.example": ["b.example", "'b.example'"],
    STORY: [f'"{STORY}"', "'http://www.a.example/story/'", f'"{STORY}?utm_source=x"'],
}
TEXTS = st.sampled_from(["One", "Two # 2", "[three]", HOSTILE])
VALUES = {
    "drop": st.lists(TEXTS, max_size=3) | TEXTS,
    "exclude": st.booleans(),
    "site_name": TEXTS,
    "title": TEXTS,
    "authors": st.lists(TEXTS, max_size=2, unique=True),
    "approved": st.just(True),
}


def keys_of(name):
    return list(VALUES) if name == STORY else list(VALUES)[:3]


@st.composite
def sloppy_files(draw):
    """The text, the (name, key, value) of each rule in order, and the comments."""
    rules, comments = [], []

    def pick(*choices):
        return draw(st.sampled_from(choices))

    def end():
        if draw(st.booleans()):
            return "\n"
        comments.append(f'# note {len(comments)} ["x"]')
        return f" {comments[-1]}\n"

    def written(value):
        if isinstance(value, list):
            items = ",".join(pick(str, end)() + written(item) for item in value)
            return f"[{items}{pick('', ',') if value else ''}{pick(str, end)()}]"
        if value == "[three]":
            return pick("'[three]'", '"""\n[three]"""')
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")

    text = end()
    if form := pick("", "", "b.example.drop = {}", '"b.example" = {{ drop = {} }}'):
        rules.append(("b.example", "drop", ["One"]))
        text += form.format('["One"]') + end()
    for name in draw(st.lists(st.sampled_from(list(NAMES)), max_size=6)):
        text += f"{pick(str, end)()}[{pick(*NAMES[name])}]{end()}"
        for key in draw(st.lists(st.sampled_from(keys_of(name)), unique=True, max_size=3)):
            rules.append((name, key, value := draw(VALUES[key])))
            spelling = pick(key, key.upper(), f'  "{key}"')
            text += f"{spelling}{pick('=', ' = ')}{written(value)}{end()}{pick(str, end)()}"
    text = pick(text, text.rstrip("\n")).replace("\n", pick("\n", "\r\n"))
    return pick("", "\ufeff") + text, rules, comments


@st.composite
def any_change(draw):
    name = draw(st.sampled_from(list(NAMES)))
    action = draw(st.sampled_from(["set", "unset", "add", "remove"]))
    if action in ("add", "remove"):
        return Change(name, "drop", action, draw(TEXTS))
    key = draw(st.sampled_from(keys_of(name)))
    return Change(name, key, action, draw(VALUES[key]))


def modelled(rules, changes):
    tables = {name: {"drop": set()} for name in NAMES}
    steps = [(name, key, "add" if key == "drop" else "set", value) for name, key, value in rules]
    for name, key, action, value in steps + changes:
        table = tables[name]
        if key == "drop":
            items = set(map(one_line, value if isinstance(value, list) else [value]))
            old = table[key]
            results = {"set": items, "unset": set(), "add": old | items, "remove": old - items}
            table[key] = results[action]
        elif action == "unset":
            table.pop(key, None)
        elif key == "authors":
            table[key] = tuple(map(one_line, value))
        else:
            table[key] = one_line(value) if isinstance(value, str) else value
    return tables


@seeded(300)
@given(sloppy_files(), st.lists(any_change(), max_size=5))
def test_any_changes_to_any_file_give_toml_that_means_them_and_keeps_comments(file, changes):
    text, rules, comments = file
    after = changed_rules(text, changes, STAMP)
    assert after.startswith("\ufeff") == text.startswith("\ufeff")
    assert [after.count(comment) for comment in comments] == [1] * len(comments)
    assert "\r\n" not in text or "\n" not in after.replace("\r\n", "")
    assert changed_rules(after, [], STAMP) == after
    assert decisions_in(changed(after, *map(undoing, decisions_in(after)))) == []

    after = after.removeprefix("\ufeff")
    tomllib.loads(after)
    read = parse_site_rules(OptionFile("rules.toml", normalise_lines(after)))
    for name, table in modelled(rules, changes).items():
        found = read.for_article(*((None, [address_id(name)]) if name == STORY else (name,)))
        assert set(found.drop) == table.pop("drop")
        for key in keys_of(name)[1:]:
            assert (getattr(found, key) or None) == (table.get(key) or None)


@pytest.fixture
def rules(tmp_path):
    path = tmp_path / "rules.toml"
    path.write_text("# Mine\n")
    return path


def dropped(path):
    return sorted(decision.value for decision in decisions_in(path.read_text()))


def test_saving_follows_a_link_and_keeps_the_mode(rules):
    rules.chmod(0o640)
    (link := rules.with_name("link.toml")).symlink_to(rules)
    save_changes(str(link), [Change("a.example", "drop", "add", "Ad")])
    assert link.is_symlink() and rules.stat().st_mode & 0o777 == 0o640
    assert decisions_in(rules.read_text())[0].stamp


@pytest.mark.parametrize(
    ("text", "change"),
    [
        ("[a.example\n", Change(STORY, "title", "set", "T")),
        ("[a.example]\nexclude = 3\n", Change("a.example", "exclude", "unset")),
        ("", Change("a.example", "title", "set", "T")),
        ("", Change(STORY, "title", "set", "T\ud800")),
    ],
)
def test_nothing_is_written_if_the_file_was_or_would_be_faulty(rules, text, change):
    rules.write_text(text)
    with pytest.raises(BadFileError, match=r"rules\.toml"):
        save_changes(str(rules), [change])
    assert rules.read_text() == text


def test_a_hand_edit_during_a_save_is_kept(rules, monkeypatch):
    def edited_meanwhile(text, changes, stamp):
        if "Hand" not in text:
            rules.write_text('[b.example]\ndrop = "Hand"\n')
        return changed_rules(text, changes, stamp)

    monkeypatch.setattr(rules_editing, "changed_rules", edited_meanwhile)
    save_changes(str(rules), [Change("a.example", "drop", "add", "Ad")])
    assert dropped(rules) == ["Ad", "Hand"]
    assert list(rules.parent.iterdir()) == [rules]


SAVER = """
import sys
from article_md.options.rules_editing import Change, save_changes
print(flush=True)
for number in range(10):
    save_changes(sys.argv[1], [Change("a.example", "drop", "add", f"p{number}")])
"""


def test_savers_in_threads_and_another_process_lose_nothing(rules):
    def save(number):
        save_changes(str(rules), [Change("a.example", "drop", "add", f"t{number}")])

    with subprocess.Popen([sys.executable, "-c", SAVER, rules], stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(save, range(10)))
    assert dropped(rules) == [f"{who}{number}" for who in "pt" for number in range(10)]
    assert list(rules.parent.iterdir()) == [rules]
