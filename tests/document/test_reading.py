"""Reading a document back, as it was written or as somebody has edited it."""

from dataclasses import asdict, replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from article_md.document.front_matter import front_matter
from article_md.document.hugo import hugo_page
from article_md.document.reading import read_document_text
from article_md.document.standard import LABELS, labelled
from article_md.model.addresses import web_address
from article_md.model.metadata import Metadata
from article_md.model.text import is_visible, one_line
from support.seeded import seeded

BODY = "The bridge reopened.\n\n---\n\n**Site:** the north bank"
BRIDGE = Metadata(
    title="Bridge *reopens*",
    subtitle="1. After eight months",
    authors=["Silva, Ana", "Desk"],
    publish_date="2026-08-20T07:30:00-03:00",
    site_name="Daily",
    categories=["City"],
    tags=["roads", "works"],
    keywords=["bridge"],
    language="no",
    original_url="https://daily.example/bridge_(old)?a=1&b=2",
    top_image="https://daily.example/bridge.jpg",
)
LAYOUTS = ["standard", "english", "standard+front", "english+front", "body"]
LISTS = ["authors", "categories", "tags", "keywords"]


def written(layout, metadata=BRIDGE):
    if layout == "body":
        return hugo_page(metadata, BODY, "ready") + "\n"
    template, _, front = layout.partition("+")
    above = f"{front_matter(metadata)}\n\n" if front else ""
    return f"{above}{labelled(metadata, BODY, LABELS[template])}\n"


def fields(metadata=BRIDGE, **changes):
    return {key: value for key, value in asdict(metadata).items() if key != "sources"} | changes


def read(text):
    return read_document_text(text, known=fields())


PIECES = [*"\\*_~`[]()<>&!#|-+=:,.\"' a1é€橋", "**", "---", "&amp;", "<b>", "**Site:** ", "[^a]"]
PIECES += ["https://a.example/", "www.a.example", "a@b.example", "null"]
pieces = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join)
texts = pieces.map(one_line).filter(is_visible)
addresses = pieces.map(lambda path: web_address(f"https://daily.example/{path}")).filter(bool)
hostile = st.builds(
    Metadata,
    title=texts,
    subtitle=st.none() | texts,
    publish_date=st.sampled_from([None, "2026-08-20", BRIDGE.publish_date]),
    site_name=texts,
    language=st.none() | texts,
    original_url=addresses,
    top_image=st.none() | addresses,
    **dict.fromkeys(LISTS, st.lists(texts, max_size=3, unique_by=str.casefold)),
)


@pytest.mark.parametrize("layout", LAYOUTS)
@seeded(100)
@given(hostile)
def test_any_metadata_reads_back(layout, metadata):
    text, values = written(layout, metadata), fields(metadata)
    assert read_document_text(text, known=values) == (values, BODY)

    # Unaided, only what the layout itself blurs is lost: commas, and Hugo's moved tags.
    blurred = {"body": LISTS[1:], "standard": LISTS, "english": LISTS}.get(layout, [])
    header = read_document_text(text).header
    for field, value in values.items():
        if field not in blurred or (layout != "body" and "," not in "".join(value)):
            assert header[field] == value


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_an_editors_way_of_saving_changes_nothing(layout, end):
    text = "\ufeff" + end.join(map(str.rstrip, written(layout).split("\n")))
    assert read(text) == (fields(), BODY)


@pytest.mark.parametrize(
    ("layout", "start", "change"),
    [
        ("standard", "# ", {"title": None}),
        ("standard", "1\\.", {"subtitle": None}),
        ("standard", "**Autor", {"authors": []}),
        ("standard", "**Fonte", {"original_url": None}),
        ("english", "![", {"top_image": None}),
        ("english", "---", {}),
        ("english+front", "**Tags", {"tags": []}),
        ("english+front", "date:", {"publish_date": None}),
        ("body", "description:", {"subtitle": None}),
        ("body", "site_name:", {"site_name": None}),
        ("body", '  - "works', {"tags": ["roads"]}),
    ],
)
def test_a_removed_line(layout, start, change):
    lines = written(layout).split("\n")
    lines.remove(next(line for line in lines if line.startswith(start)))
    assert read("\n".join(lines)) == (fields(**change), BODY)


@pytest.mark.parametrize("layout", ["english", "english+front"])
@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        ("Ana, Desk", "Ana,Sport\nDesk", {"authors": ["Silva, Ana", "Sport Desk"]}),
        ("** 2026-08-20T07:30:00-03:00", "** 21 August 2026", {"publish_date": "2026-08-21"}),
        ("** 2026-08-20T07:30:00-03:00", "** soon", {"publish_date": None}),
        ("** Daily", "** *Daily* &amp; Sunday\n**Checked:** yes", {"site_name": "Daily & Sunday"}),
        ("\n\n---\n\nThe", "\n---\nThe", {}),
    ],
)
def test_an_edited_label(layout, old, new, change):
    assert read(written(layout).replace(old, new)) == (fields(**change), BODY)


def test_each_field_comes_from_the_place_where_it_was_edited():
    above = front_matter(replace(BRIDGE, title="Above", site_name="Above", tags=["a, b"]))
    below = written("standard", replace(BRIDGE, site_name="Below", language="pt"))
    expected = fields(title="Above", site_name="Below", tags=["a, b"], language="pt")
    assert read(f"{above}\n\n{below}") == (expected, BODY)


def test_a_note_above_the_rule_is_not_lost():
    text = written("english").replace("\n---\n", "\nCorrected.\n\n---\n", 1)
    assert read(text) == (fields(), f"Corrected.\n\n---\n\n{BODY}")


@pytest.mark.parametrize(
    ("above", "header"),
    [
        ("", {}),
        ("---\ntitle: 1984\nlanguage: no\n---\n", {"title": "1984", "language": "no"}),
        ("---\nauthors: Silva, Ana, Desk\nsource: Wire\n---\n", {"authors": BRIDGE.authors}),
        ("---\ndate: 2026-08-20\ndraft: true\n---\n", {"publish_date": BRIDGE.publish_date}),
        ("---\ntitle: [a]\ntags: {a: b}\nkeywords:\n---\n", {"keywords": []}),
        (
            '+++\ndate = 2026-08-21T08:00:00Z\ntags = ["a"]\n+++\n',
            {"publish_date": "2026-08-21T08:00:00+00:00", "tags": ["a"]},
        ),
        ('---\ntitle: "a "b" c"\n---\n', {}),
        ("+++\ntitle = \n+++\n", {}),
    ],
)
def test_a_users_template_gives_only_what_it_has(above, header):
    body = "# Bridge\n\nIt reopened.\n\n**Original source:** <https://daily.example/bridge>"
    assert read(f"{above}\n{body}\n") == (header, body)


SWELLING = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


@pytest.mark.parametrize(
    "source",
    [
        SWELLING + "tags: *a60",
        "tags: &a [*a]",
        "tags: " + "[" * 5000,
        "tags = " + "[" * 5000,
        "title = " + "9" * 5000,
        'title: "\\UFFFFFFFF"',
        "? [a]\n: b",
        "- a",
        "a: b\n" * 500_000,
    ],
    ids=lambda source: source[:12],
)
@pytest.mark.parametrize("fence", ["---", "+++"])
def test_unusable_front_matter_gives_no_field(fence, source):
    assert read(f"{fence}\n{source}\n{fence}\n\nText\n") == ({}, "Text")


@seeded(300)
@given(st.sampled_from(LAYOUTS), st.integers(0, 900), st.integers(0, 40), pieces | st.text())
def test_any_damage_gives_values_of_the_right_types(layout, at, length, typed):
    text = written(layout)
    header, body = read(f"{text[:at]}{typed}\ud800{text[at + length :]}")
    assert body.encode().decode() == body
    for field, value in header.items():
        assert isinstance(value, list if field in LISTS else str | None)
