import pytest

from support.bodies import body_of, convert, from_markdown
from support.reading import page

A, B = "https://example.org/a", "https://example.org/b"


@pytest.mark.parametrize(
    "markdown",
    [
        f'## Dois\n\n* _um_ e __dois__\n* [três]({A} "t")\n\n> quatro  \n> cinco',
        "| a | b |\n|:--|--:|\n| 1 | 2 |",
        "```\n<b>![x](a.png)\n\n\n    # Ponte reaberta\n```",
        "`<b>` e `![x](a.png)`",
        "um hotel 4* e outro 5* na praia",
        "m<sup>2</sup>",
    ],
)
def test_sound_markdown_and_code_stay_as_written(markdown):
    document = convert(markdown, "trafilatura")
    assert (body_of(document), document.warnings) == (markdown, ())


@pytest.mark.parametrize(
    ("markdown", "repaired"),
    [
        ("---\ntitle: Ponte\ndate: 2026\n---\num", "um"),
        ("# PONTE  reaberta\n\num", "um"),
        ("Ponte reaberta\n===\n\num", "um"),
        ("um\n\n        dois\n\ntrês", "um\n\ndois\n\ntrês"),
        ("| a | b |\n| 1 | 2 |", "| a | b |\n| --- | --- |\n| 1 | 2 |"),
        ("| a |\n|---|\n| 1 | 2 |", "| a | |\n| --- | --- |\n| 1 | 2 |"),
        ("**Nota: **texto", "**Nota:** texto"),
        ("**Nota:**texto", "<strong>Nota:</strong>texto"),
        ("o* dito *aqui", "o* dito *aqui"),
        ("<script>x()</script>", "\\<script>x()\\</script>"),
        ("um <b onclick=x>dois", "um \\<b onclick=x>dois"),
        ("um <!-- dois -->", "um \\<!-- dois -->"),
        ("- [x] feito", "- \\[x] feito"),
        ("[Nota]: fim", "\\[Nota]: fim"),
        (f"[um\n\ndois]({A})", f"[um dois]({A})"),
        ("[um](/a)", f"[um]({A})"),
        ("[um](javascript:x())", "um"),
        ("[r]\n\n[r]: javascript:x(", "[r]\n\n[r]\\: javascript:x("),
        (f"![a]({A}) um ![b]({A}) dois ![c](c.png)", f"![a]({A}) um dois"),
        (f"um\n\n[![a](a.png)]({B})\n\ndois", "um\n\ndois"),
        ("um \r\n\r\n\r\n\r\ndois\t\n\n-\n", "um\n\ndois"),
    ],
)
def test_repairs_and_rules(markdown, repaired):
    document = convert(markdown, "trafilatura")
    assert (body_of(document), document.warnings) == (repaired, ())


def test_a_reference_link_follows_the_link_rules():
    assert from_markdown("[um][r] [dois][s]\n\n[r]: /a\n[s]: data:x") == f"[um]({A}) dois"


def test_a_heading_that_is_not_the_first_h1_stays():
    markdown = "# Outro\n\n# Ponte reaberta"
    assert from_markdown(markdown) == markdown


@pytest.mark.parametrize(
    ("markdown", "repaired"),
    [
        ("- um\n-      dois\n       mais\n- três", "- um\n- dois\n  mais\n- três"),
        ("1. um\n2.\t\tdois", "1. um\n2. dois"),
        ("> - um\n>   -      dois", "> - um\n>   - dois"),
        ("- >      um", "- > um"),
        ("-\n\n      um\n-\n\n      dois", "- um\n- dois"),
        ("-\n      um\n-\n      dois", "- um\n- dois"),
        ("    um\n---\ndois", "um\n\n---\ndois"),
        ("    um\n    ===", "um\n\n==="),
        (">     um\n> ---", "> um\n>\n> ---"),
        ("um ![a][] dois\n\n[a]: a.png", "um dois"),
        (f"um [![a][]]({B})\n\n[a]: a.png", "um"),
        ("[um][] dois\n\n[um]: data:x", "um dois"),
        (f"[![a][]](/b)\n\n[a]: {A}", f"[![a]({A})]({B})"),
    ],
)
def test_a_repair_leaves_the_blocks_around_it_alone(markdown, repaired):
    document = convert(markdown, "trafilatura")
    assert (body_of(document), document.warnings) == (repaired, ())


@pytest.mark.parametrize(
    "text",
    [
        "que d**** de dia",
        "que ****, disse",
        "um p******o",
        "f*** it, s*** happens",
        "f**k that s**t",
        "f*ck that sh*t",
        "b**** e c****",
        "CPF ***.123.456-** e ***.654.321-**",
        "ligue 9****-1234",
        "2*3 ou 4*5",
    ],
)
def test_asterisks_that_mask_something_show(text):
    document = convert(f"{text}\n\n{text} em **alta**", "trafilatura")
    shown = page(body_of(document))
    assert [node.text() for node in shown.css("p")] == [text, f"{text} em alta"]
    assert [node.text() for node in shown.css("em, strong")] == ["alta"]
    assert document.warnings == ()


@pytest.mark.parametrize(
    ("markdown", "repaired"),
    [
        ("**um****dois**", "**umdois**"),
        ("viu o** novo** cais", "viu o **novo** cais"),
        ("a**b**c e in*feliz*mente", "a**b**c e in*feliz*mente"),
    ],
)
def test_emphasis_that_touches_a_word_is_no_mask(markdown, repaired):
    assert from_markdown(markdown) == repaired


@pytest.mark.parametrize(
    ("markdown", "repaired"),
    [
        ("um[^a]\n\n[^a]: Fonte", "um[^a]\n\n\\[^a]: Fonte"),
        ("um[^1]\n[^1]: duas palavras", "um[^1]\n\\[^1]: duas palavras"),
        ("> - [^1]: duas palavras", "> - \\[^1]: duas palavras"),
        ("um[^*a*]", "um\\[^*a*]"),
        ("```\n[^1]: código\n```", "```\n[^1]: código\n```"),
        (f"[^]({A}) e [^*a*]({B})", f"[^]({A}) e [^*a*]({B})"),
    ],
)
def test_footnote_syntax_stays_text(markdown, repaired):
    document = convert(markdown, "trafilatura")
    assert (body_of(document), document.warnings) == (repaired, ())


@pytest.mark.parametrize(
    ("markdown", "repaired"),
    [
        ("3. um\n2. dois\n1. três", "3\\. um\n\n2\\. dois\n\n1\\. três"),
        ("1950) um\n\n1961) dois\n---", "1950\\) um\n\n1961\\) dois\n\n---"),
        ("Anos:\n1. um\n5. dois", "Anos:\n\n1\\. um\n\n5\\. dois"),
        ("> 9. um\n> 7. dois\n\nfim", "> 9\\. um\n>\n> 7\\. dois\n\nfim"),
        ("1950. um\n      - a\n1961. dois", "1950\\. um\n- a\n\n1961\\. dois"),
        ("- um\n  1. a\n  3. b\n- dois", "- um\n\n  1\\. a\n\n  3\\. b\n\n- dois"),
        ("2. um\n   1. a\n   4. b\n1. dois", "2\\. um\n\n1\\. a\n\n4\\. b\n\n1\\. dois"),
        ("1. um\n1. dois", "1. um\n1. dois"),
        ("7. um\n8. dois", "7. um\n8. dois"),
    ],
)
def test_numbers_show_as_written_unless_all_are_the_same(markdown, repaired):
    document = convert(markdown, "trafilatura")
    assert (body_of(document), document.warnings) == (repaired, ())


def test_a_heading_in_an_item_that_becomes_text_stays_a_heading():
    assert from_markdown("2. ## um\n1. dois") == "2\\.\n\n## um\n\n1\\. dois"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("pasta C:\\ \nfim", "pasta C:\\\\\nfim"),
        ("pasta C:\\\\ \nfim", "pasta C:\\\\\nfim"),
        ("um hotel 4* \ne outro 5* perto", "um hotel 4*\ne outro 5* perto"),
    ],
)
def test_a_sign_at_the_end_of_a_line_still_shows(source, expected):
    assert from_markdown(source) == expected


@pytest.mark.parametrize(
    "text",
    [
        *("um hotel 4*, e outro 3*, perto", "hotéis 4*/5* (ou 3*).", "de 4* e 5*, ou 3*."),
        *("um hotel 4*\ne outro 5* perto", "hotel 4* \ne outro 5*\nperto", "taxa*\npreço* fim"),
    ],
)
@pytest.mark.parametrize("more", ["", " e *Apollo 13*, **hoje**", " e *“outro”*"])
def test_a_rating_is_no_emphasis(text, more):
    document = convert(text + more, "trafilatura")
    shown = page(body_of(document))
    assert shown.text().split() == (text + more.replace("*", "")).split()
    assert [node.text() for node in shown.css("em")] == more.split("*")[1:2]
    assert document.warnings == ()
