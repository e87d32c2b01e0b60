"""Finding a batch's records, whatever its form, and naming their files."""

import gzip
import io
import json
import re
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from article_md.inputs.split import cursor, walk
from article_md.inputs.split.records import Fault, Record, read_records
from article_md.inputs.split.source import Source
from support.articles import article
from support.seeded import places, seeded

ARTICLES = [article(f'<p>Ação {n} "}}]{{" 🙂\\</p>', tags=["a", {"b": n}]) for n in range(4)]
LINES = [json.dumps(record) for record in ARTICLES]


def lines(items, **style):
    return "".join(json.dumps(item, **style) + "\n" for item in items)


FORMS = {
    "array": json.dumps,
    "pretty array": lambda items: json.dumps(items, indent=2, ensure_ascii=False),
    "flat array": lambda items: json.dumps(items, indent=0, sort_keys=True),
    "array of lines": lambda items: "[\n" + ",\n".join(map(json.dumps, items)) + "\n]",
    "articles first": lambda items: json.dumps({"articles": items, "seen": [{"articles": [1]}]}),
    "articles last": lambda items: json.dumps({"a": ["articles"], "articles": items}, indent="\t"),
    "capitals": lambda items: json.dumps({"Articles": items}),
    "pages": lambda items: lines([{"articles": items[:1]}, {"articles": items[1:]}]),
    "appended arrays": lambda items: json.dumps(items[:2]) + json.dumps(items[2:]),
    "array of arrays": lambda items: json.dumps([items[:2], items[2:]]),
    "lines": lines,
    "blank lines": lambda items: "\n " + lines(items).replace("\n", "\n \n"),
    "pretty objects": lambda items: lines(items, indent=4),
    "joined objects": lambda items: "".join(map(json.dumps, items)),
    "joined files": lambda items: lines(items[:2]) + "\ufeff" + lines(items[2:]),
}


def read(data):
    source = Source(io.BufferedReader(io.BytesIO(data.encode() if isinstance(data, str) else data)))
    found = list(read_records(source.pieces()))
    good = [json.loads(item.data) for item in found if isinstance(item, Record)]
    return good, [item for item in found if isinstance(item, Fault)], source.fault


def names(text):
    return [record.name for record in read_records(iter([text.encode()]))]


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_however_it_is_saved(form):
    text = form(ARTICLES)
    assert names(text) == names(lines(ARTICLES))
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"):
        for line_end in ("\n", "\r\n", "\r"):
            data = text.replace("\n", line_end).encode(encoding)
            assert read(data) == read(gzip.compress(data)) == (ARTICLES, [], "")


values = st.recursive(
    st.none() | st.integers() | st.text('{}[]":,\\\n é🙂') | st.just("articles"),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["articles", '"', ""]), inner),
    max_leaves=8,
)


@seeded()
@given(st.lists(values, max_size=4), st.sampled_from(list(FORMS)), st.integers(1, 40))
def test_any_values_in_pieces_of_any_size(items, form, size):
    items = [{"crawled_url": item} for item in items]
    data = FORMS[form](items).encode()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cursor, "_SIGHT", 16)
        found = read_records(data[at : at + size] for at in range(0, len(data), size))
        assert [json.loads(record.data) for record in found] == items


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_a_record_that_loses_any_one_character_spoils_no_other(form):
    text = form(ARTICLES)
    second = list(read_records(iter([text.encode()])))[2].data.decode()
    start = text.index(second)
    for at in places(range(start + 1, start + len(second))):
        good, faults, _ = read(text[:at] + text[at + 1 :])
        assert all(ARTICLES[n] in good for n in (0, 1, 3)), text[at - 20 : at + 1]
        assert len(good) == 3 if faults else len(good) == 4, text[at - 20 : at + 1]
        assert not faults or faults[0].line == text.count("\n", 0, start) + 1


def test_a_line_cut_anywhere_is_the_only_one_lost():
    for length in range(1, len(LINES[1])):
        good, faults, _ = read("\n".join([LINES[0], LINES[1][:length], *LINES[2:]]))
        assert (good, [fault.line for fault in faults]) == ([ARTICLES[0], *ARTICLES[2:]], [2])


@pytest.mark.parametrize("form", ["array", "articles last", "pretty array"])
def test_a_file_cut_anywhere_keeps_what_came_before(form):
    text = FORMS[form](ARTICLES[:2])
    wholes = [record.data.decode() for record in read_records(iter([text.encode()]))]
    for length in range(1, len(text)):
        good, faults, _ = read(text[:length])
        assert good == ARTICLES[: sum(whole in text[:length] for whole in wholes)]
        assert len(faults) == 1


def test_each_bad_line_is_named_with_its_cause():
    bad = {
        b'{"crawled_url": "cut': "quote or a bracket",
        b"fetching page 3": "not a JSON object",
        b"null": "not a JSON object",
        b"{'a': 1}": "Expecting property name",
        b'{"page_title": "a\xe7\xe3o"}': "not UTF-8",
        b'{"articles": null}': "not an array",
        b'{"items": [{"a": 1}]}': "If 'items' holds them",
        b'{"data": {"articles": [{"crawled_url": "a"}]}}': "Split what 'data' holds",
        b'{"status": "done"}': "not an article",
        b'{"trafilatura": {}, "articles": [{"crawled_url": "a"}]}': "an article with a key",
        b'{"articles": [{"crawled_url": "a"}], "readability": {}}': "an article with a key",
        b'{"page_title": "a", "articles": 2}': "an article with a key",
        b'{"a":' + b"[" * 5000: "too deeply",
    }
    good, faults, _ = read(b"\n".join([*bad, LINES[0].encode()]))
    assert good == ARTICLES[:1]
    assert [fault.line for fault in faults] == list(range(1, len(bad) + 1))
    assert all(cause in fault.cause for cause, fault in zip(bad.values(), faults, strict=True))


def test_bad_items_of_an_array_have_positions():
    good, faults, _ = read(f'[3, {LINES[0]}, "a,{{", [1], null, {LINES[1]}]')
    assert (good, [fault.position for fault in faults]) == (ARTICLES[:2], [1, 3, 4, 5])


@pytest.mark.parametrize("form", ["array", "lines", "pretty objects", "articles last"])
def test_a_huge_record_is_passed_over(form, monkeypatch):
    monkeypatch.setattr(walk, "MAX_BYTES", 1000)
    good, faults, _ = read(FORMS[form]([ARTICLES[0], article("x" * 600_000), ARTICLES[1]]))
    assert (good, ["larger" in fault.cause for fault in faults]) == (ARTICLES[:2], [True])


def test_the_other_keys_of_a_batch_may_be_huge(monkeypatch):
    monkeypatch.setattr(walk, "MAX_BYTES", 1000)
    batch = {"log": "x" * 600_000, "articles": ARTICLES, "failed": ARTICLES * 9}
    assert read(json.dumps(batch)) == (ARTICLES, [], "")


def test_a_cut_gzip_keeps_all_that_it_holds():
    data = gzip.compress(lines(article(f"<p>{n**9}</p>") for n in range(900)).encode())[:5000]
    good, _, fault = read(data)
    assert len(good) == zlib.decompressobj(31).decompress(data).count(b"}}") > 100
    assert fault == "The gzip data is cut short"


def test_an_array_appended_to_one_that_was_left_open():
    good, faults, _ = read("[\n{},\n{}[\n{},\n{}\n]".format(*LINES))
    assert (good, [fault.cause for fault in faults]) == (
        ARTICLES,
        ["The array that line 1 opens is never closed"],
    )


@pytest.mark.parametrize("count", [900, 3000])
def test_lines_that_never_close_are_not_walked_again_and_again(count, monkeypatch):
    steps, step = [], walk.Walk._step
    monkeypatch.setattr(walk.Walk, "_step", lambda *what: steps.append(1) or step(*what))
    good, faults, _ = read('{"selected_extractor":[\n' * count + LINES[0])
    assert (good, len(faults)) == (ARTICLES[:1], count)
    assert len(steps) < 15 * count


def test_a_damaged_gzip_gives_nothing_but_data_after_a_whole_one_costs_nothing():
    data = gzip.compress(lines(ARTICLES).encode(), compresslevel=0)
    good, _, fault = read(data.replace(b"<p>", b"<q>", 1))
    assert not good and "CRC check failed" in fault
    good, _, fault = read(data + b"done")
    assert good == ARTICLES and "damaged" in fault


@pytest.mark.parametrize("date", ['"2026-12-24T10:00Z"', "1798106400", '{"$date": {"$a": "1"}}'])
def test_a_date_beside_an_array_is_that_of_its_records(date, monkeypatch):
    monkeypatch.setattr("article_md.inputs.split.records._SPOOL_MEMORY_BYTES", 10)
    own = json.dumps(ARTICLES[0] | {"crawled_at": "2020-01-01"})
    text = f"""{{"crawled_at": {date}, "articles": [{own}]}}
        {{"articles": [{own}], "crawled_at" : {date}}} {{"articles": [{own}]}} {own}"""
    found = [record.crawled_at for record in read_records(iter([text.encode()]))]
    assert found == [date.strip('"')] * 2 + [""] * 2


def test_no_value_changes():
    text = '{"page_title": [NaN, -Infinity, 1e999, 0.10000000000000000001, %s, "\\ud83d"]}' % (
        "9" * 5000
    )
    (record,) = read_records(iter([f"[{text}]".encode()]))
    assert record.data == text.encode()


def test_a_name_follows_values_and_not_their_spelling():
    assert len(set(names('{"a":100,"page_title":"é/"} {"page_title":"\\u00e9\\/","a":1.0e2}'))) == 1
    different = ["1", '"1"', "true", str(10**30), str(10**30 + 1), "1e" + "9" * 30]
    assert len(set(names("".join(f'{{"page_title":{value}}}' for value in different)))) == len(
        different
    )


def test_names_do_not_change_between_releases():
    record = '{"crawled_url": "https://u:secret@WWW.Example.org/S%C3%A3o/ponte?key=1", "n": 1}'
    assert names(record) == ["b0/example-org-sao-ponte-b0f33bc87986479e.json"]


@seeded()
@given(st.text() | st.sampled_from(["con.example", "../" * 9, "[", "a" * 999]), st.booleans())
def test_any_address_gives_a_safe_name(text, is_in_path):
    (name,) = names(json.dumps({"crawled_url": "https://" + "a.example/" * is_in_path + text}))
    assert re.fullmatch(r"[0-9a-f]{2}/[a-z0-9][a-z0-9-]{,96}\.json", name)
