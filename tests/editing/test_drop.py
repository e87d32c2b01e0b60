"""What the site rule `drop` reaches."""

import pytest

from article_md.editing.blocks import split_blocks
from article_md.editing.drop import Unit, drop_by_rule, matches, placed_units
from article_md.model.body import BlockChange, Body, Converted

LOGO = "https://cdn.example/marca/selo%20azul.png?v=2"


def dropped(markdown, *entries, changes=()):
    converted = Converted(markdown, "", 0, 1.0, markdown.count("!["))
    return drop_by_rule(Body("readability", "", converted, [], (), changes=changes), entries)


def test_the_units_of_a_body():
    markdown = f"## Um *dois*\n\ntrês ![a]({LOGO})\n\n- quatro\n  - `5`\n\n> seis\n\n```\nsete\n```"
    assert [part.unit for block in split_blocks(markdown) for part in placed_units(block)] == [
        ("heading", "Um dois"),
        ("paragraph", "três"),
        ("picture", LOGO),
        ("item", "quatro"),
        ("item", "5"),
        ("paragraph", "seis"),
    ]


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        (LOGO, True),
        ("http://cdn.example/marca/selo azul.png", True),
        ("https://cdn.example/marca/", True),
        ("https://cdn.example/mar", False),
        ("https", False),
        ("cdn", False),
    ],
)
def test_a_picture_is_known_by_the_start_of_its_address(entry, expected):
    assert matches(entry, Unit("picture", LOGO)) is expected


@pytest.mark.parametrize(
    ("markdown", "left"),
    [
        ("## Clube do leitor\n\num", "um"),
        ("- um\n- **Clube** do leitor\n  - dentro\n- dois", "- um\n- dois"),
        ("- um\n  - Clube\n  - dois\n- três", "- um\n  - dois\n- três"),
        ("um\n\n1. Clube\n2. Clube", "um"),
        ("- um\n\nClube\n\n- dois", "- um\n\n* dois"),
        (f"[![]({LOGO})](https://a.example/)\n\num", "um"),
        (f"![]({LOGO}) um", "um"),
        (f"> ![]({LOGO})\n\num", "um"),
        (f"um ![]({LOGO})\n\nClubes", "um\n\nClubes"),
    ],
)
def test_a_unit_goes_and_leaves_nothing_empty(markdown, left):
    body = dropped(markdown, "Clube", LOGO)
    assert (body.converted.markdown, body.converted.images_kept) == (left, 0)


def test_earlier_changes_keep_their_places():
    added = [
        BlockChange(True, "trafilatura", text, "", at) for at, text in [(1, "Clube"), (2, "c")]
    ]
    body = dropped("a\n\nClube\n\nc", "Clube", changes=tuple(added))
    places = [(change.added, change.text, change.position) for change in body.changes]
    assert places == [(False, "Clube", 1), (True, "c", 1)]
