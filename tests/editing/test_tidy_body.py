"""What `--tidy` does to a body, and what it leaves because it might be real."""

import random
import subprocess
import sys

import pytest

from article_md import Options, convert_article
from support.bodies import body_of, convert

PROSE = "A travessia volta a funcionar nesta semana, depois de meses de obras no cais do norte."
OTHER = "Os moradores da ilha esperam que as filas da manhã fiquem mais curtas com o novo barco."
LONG = " ".join([PROSE, OTHER] * 3)
CDN = "https://cdn.example.org"


def tidied(source, extractor="newspaper4k", **block):
    document = convert(source, extractor, tidy=True, **block)
    return body_of(document), set(document.warnings)


def assert_untouched(source, extractor="newspaper4k", **block):
    plain, tidy = (convert(source, extractor, on, **block) for on in (False, True))
    assert (tidy.markdown, tidy.warnings) == (plain.markdown, plain.warnings)


def on_each_route(paragraphs, **block):
    """The tidy body and warnings, which must be the same from HTML, Markdown and plain text."""
    text = "\n\n".join(paragraphs)
    html = tidied("".join(f"<p>{paragraph}</p>" for paragraph in paragraphs), **block)
    names = {"authors": "author", "publish_date": "date"}
    own = {names[name]: value for name, value in block.items()}
    assert tidied(text, "trafilatura", **own) == html
    assert tidied("", text=text, **block) == (html[0], html[1] | {"fallback_body"})
    return html


@pytest.mark.parametrize(
    ("html", "markdown", "warning"),
    [
        (
            '<p>Veja o mapa<i class="visually-hidden"> em PDF</i>.</p>',
            "Veja o mapa.",
            "hidden_text",
        ),
        (
            '<div>um<p style="DISPLAY : none !important">erro</p>dois</div>',
            "um\n\ndois",
            "hidden_text",
        ),
        ("<ul><li>um</li><li hidden>x</li><li>dois</li></ul>", "- um\n- dois", "hidden_text"),
        (f'<p>um<img hidden src="{CDN}/c?u=1"></p>', "um", "hidden_text"),
        (
            '<pre><span class="lineno">1 </span>a = 1\n<span class="lineno">2 </span>b</pre>',
            "```\na = 1\nb\n```",
            "line_numbers",
        ),
        (
            "<table><tr><td><pre>1\n2</pre><td><div><pre>a\nb</pre></div></table>",
            "```\na\nb\n```",
            "line_numbers",
        ),
        ("<p><ruby>港<rt>みなと</rt></ruby>へ</p>", "港(みなと)へ", "ruby"),
        (
            "<figcaption>O cais.<small>Rui Lopes</small></figcaption>",
            "O cais. Rui Lopes",
            "caption_credit",
        ),
        (
            '<p>O cais<span class="photo-credit">arquivo</span></p>',
            "O cais arquivo",
            "caption_credit",
        ),
        ('<p>um <span style="font-style:italic">dois</span></p>', "um *dois*", "styles"),
        ('<p style="font-weight:bold">um</p>', "**um**", "styles"),
        ('<p><span style="text-decoration:line-through">9</span> 7</p>', "~~9~~ 7", "styles"),
        (
            '<b style="font-weight:400"><p>um <span style="font-weight:700">dois</span></p></b>',
            "um **dois**",
            "styles",
        ),
        ('<p><em><span style="font-style:normal">um</span></em></p>', "um", "styles"),
        (f'<p>um<img src="{CDN}/c" style="width:0;height:0"></p>', "um", "tracking_pixel"),
        (f'<p>um<img src="{CDN}/spacer.gif"></p>', "um", "tracking_pixel"),
        (
            '<p>um <img src="data:," data-src="/a.jpg" width="1"></p>',
            "um ![](https://example.org/a.jpg)",
            "image_address",
        ),
        (
            '<p>um <img srcset="/a.jpg 1x, /b.jpg 2x"></p>',
            "um ![](https://example.org/b.jpg)",
            "image_address",
        ),
        (
            f'<base href="{CDN}/x/"><p>um <a href="/p"><img src="a.jpg"></a></p>',
            f"um [![]({CDN}/x/a.jpg)]({CDN}/p)",
            "image_address",
        ),
        (
            f'<p>um <img src="{CDN}/a.jpg?w=90"><img src="{CDN}/a.jpg"></p>',
            f"um ![]({CDN}/a.jpg?w=90)",
            "image_repeat",
        ),
        (
            f'<p><a href="{CDN}/?id=2&amp;utm_term=a#b">um</a></p>',
            f"[um]({CDN}/?id=2#b)",
            "link_tracking",
        ),
        (
            f'<p>Porto</p><h3><img src="{CDN}/a.jpg">Ponte reaberta</h3>',
            f"Porto\n\n![]({CDN}/a.jpg)",
            "title_heading",
        ),
        ("<ol><li>um</ol><p>Publicidade</p><ol><li>dois</ol>", "1. um\n\n1) dois", "label"),
        ('<p>um</p><p><b>Leia também:</b> <a href="/b">Barco novo</a></p>', "um", "related_link"),
        (
            "<p>um</p><h3>Compartilhe:</h3><ul><li>Facebook<li>X<li>WhatsApp</ul><p>dois</p>",
            "um\n\ndois",
            "label",
        ),
    ],
)
def test_html_is_tidied_and_only_that_change_is_named(html, markdown, warning):
    assert tidied(html) == (markdown, {f"tidy_{warning}"})


@pytest.mark.parametrize(
    "html",
    [
        f"<p>{LONG}</p><div hidden>{LONG} Fim.</div>",
        f'<p>Assine.</p><p style="display:none">{PROSE}</p><p style="display:none">{OTHER}</p>',
        f'<p class="hidden">Aviso curto.</p><img src="{CDN}/a.jpg">',
        f'<p>{PROSE}</p><p class="hidden md:block">Só em tela larga</p>',
        f'<p>{PROSE}</p><p hidden="until-found">Resposta</p>',
        f'<p>{PROSE}</p><figure hidden><img src="{CDN}/b.jpg">Segunda foto</figure>',
        '<p>Porto<span class="sr-only">: </span>obras</p>',
        '<pre><span class="number">1</span> + x</pre>',
        "<table><tr><th>Passo<th>Comando<tr><td>1<td><pre>abrir()</pre></table>",
        "<p><ruby>港<rp>(</rp><rt>みなと</rt><rp>)</rp></ruby></p>",
        "<figcaption>O senhor Mc<b>Neil</b> (<i>Rui</i>)</figcaption>",
        '<h2 style="font-weight:700">Obras</h2><pre><span style="font-weight:700">if</span></pre>',
        f'<p>um <img src="{CDN}/a.jpg" width="0" height="0" alt="O cais"></p>',
        '<p>um <img src="/icons/lupa.png"><img src="/lazy.gif"><img src="#"><img src="null"></p>',
        f'<p>um <img src="{CDN}/foto-1.jpg"><img src="{CDN}/foto-2.jpg"></p>',
        f'<p>um <img src="{CDN}/a/foto.jpg"><img src="{CDN}/b/foto.jpg"></p>',
        f'<p>um <img src="{CDN}/i?id=1"><img src="{CDN}/i?id=2"></p>',
        f"<p>{LONG}</p><h2>Ponte reaberta</h2><p>um</p>",
        f"<h2>Publicidade</h2><p>{PROSE}</p>",
        "<p>O botão dizia:</p><p>Imprimir</p><p>“Compartilhe!”</p>",
        "<p>Redes</p><ul><li>Facebook<li>X<li>WhatsApp</ul>",
        f"<pre>a\n\nPublicidade\n\n{PROSE}\n\n{PROSE}\n\n[a]({CDN}/?utm_term=a)</pre>",
        f"<p>{PROSE}<br>{OTHER}</p><p>Segunda estrofe</p><p>{PROSE}<br>{OTHER}</p>",
        f'<img src="{CDN}/a.jpg"><p>{PROSE}</p><img src="{CDN}/b.jpg"><p>{PROSE}</p>',
        '<p>um</p><p>Saiba mais: <a href="https://example.net/lei">a lei</a></p>',
        f'<p><a href="/b">{PROSE}</a></p><p>um</p><p><a href="/b">{PROSE}</a></p>',
        "<p>Publicidade</p>",
        f"<h2>AD 410</h2><p>{PROSE}</p><p>ad 476</p><p>{OTHER}</p>",
        f"<p>E o barco?</p><p>{PROSE}</p><p>E a ponte?</p><p>{PROSE}</p>",
    ],
)
def test_what_might_be_real_stays(html):
    assert_untouched(html)


@pytest.mark.parametrize(
    ("line", "warning"),
    [
        ("PUBLICIDADE", "label"),
        ("Sigue leyendo después de la publicidad", "label"),
        ("Share this article on Facebook", "label"),
        ("Artikel drucken", "label"),
        ("Ponte Reaberta", "title_heading"),
        (PROSE, "repeat"),
        ("Por Rui Lopes e Inês Prado", "byline"),
        ("Publicado em 9 de março de 2026", "byline"),
        ("Rui Lopes, 09/03/2026", "byline"),
    ],
)
def test_a_junk_line_goes_on_every_route(line, warning):
    header = {"authors": "Rui Lopes; Inês Prado", "publish_date": "2026-03-09"}
    body, warnings = on_each_route([PROSE, line, OTHER], **header)
    assert (body, warnings) == (f"{PROSE}\n\n{OTHER}", {f"tidy_{warning}"})


@pytest.mark.parametrize(
    "line",
    ["Por Rui Lopes, de Manaus", "Por Eva Dias", "10/03/2026", "09/03/2026 14:30", "Rui Lopes:"],
)
def test_a_line_that_adds_to_the_header_stays(line):
    assert_untouched(f"<p>{line}</p><p>{PROSE}</p>", authors="Rui Lopes", publish_date="2026-03-09")


def test_markdown_pictures_and_links_are_tidied():
    source = f"um ![a](//cdn.example.org/a.jpg) <{CDN}/?fbclid=1> `[b]({CDN}/?fbclid=1)`"
    assert tidied(source, "trafilatura") == (
        f"um ![a]({CDN}/a.jpg) <{CDN}/> `[b]({CDN}/?fbclid=1)`",
        {"tidy_image_address", "tidy_link_tracking"},
    )


@pytest.mark.parametrize(
    "copy",
    [
        f"{CDN}/2026/cais-300x200.jpg",
        f"{CDN}/2026/cais.webp?w=640&q=70",
        f"{CDN}/w_640,h_360/2026/cais@2x.jpg",
        "https://resize.example.net/?url=https%3A%2F%2Fcdn.example.org%2F2026%2Fcais.jpg&w=64",
    ],
)
def test_the_top_image_goes_at_any_size(copy):
    top, expected = f"{CDN}/2026/cais.jpg", ("um", {"tidy_top_image_repeat"})
    assert tidied(f'<img src="{copy}"><p>um</p>', top_image=top) == expected
    assert tidied(f"![]({copy})\n\num", "trafilatura", image=top) == expected


@pytest.mark.parametrize(
    "subtitle",
    [
        PROSE,
        f"{PROSE[:45]}...",
        f"{PROSE}{OTHER[:20]} […]",
        f"{PROSE[:40]} Leia mais",
        f"{PROSE} | Diário do Porto",
    ],
)
def test_a_subtitle_that_copies_the_opening_goes_and_the_body_stays(subtitle):
    source = f"<p>BELÉM — {PROSE}</p><p>{OTHER}</p>"
    document = convert(source, tidy=True, meta_description=subtitle)
    assert document.markdown == convert(source).markdown
    assert document.warnings == ("tidy_subtitle_repeat",)
    assert "subtitle" not in document.metadata.sources


@pytest.mark.parametrize("subtitle", ["A travessia", f"{PROSE} Veja os horários."])
def test_a_subtitle_of_its_own_stays(subtitle):
    assert_untouched(f"<p>{PROSE}</p>", meta_description=subtitle)


def test_the_counts_describe_the_tidy_body():
    source = f'<p>um dois</p><p>Publicidade</p><img src="/a.jpg"><img src="{CDN}/c" width="1">'
    converted = convert(source, tidy=True).body.converted
    assert (converted.word_count, converted.images_kept, converted.images_dropped) == (2, 1, 1)


def test_random_pages_keep_their_prose_and_pass_the_self_check():
    tags = ["p", "div", "span", "b", "em", "li", "pre", "figcaption", "ruby", "rt", "h2"]
    attributes = ["", "hidden", 'class="sr-only"', 'class="credit"', 'class="ln"']
    attributes += [f'style="font-weight:{weight}"' for weight in ("bold", "normal")]
    texts = ["1", "um dois", "Três", "Publicidade", "Ponte reaberta", '<img src="/a.jpg">']
    chance = random.Random(5)

    def element(depth):
        if not depth or chance.random() < 0.3:
            return chance.choice(texts)
        tag, content = chance.choice(tags), "".join(element(depth - 1) for _ in range(2))
        return f"<{tag} {chance.choice(attributes)}>{content}</{tag}>"

    for _ in range(300):
        source = f"<p>{PROSE}</p>{element(4)}"
        body, warnings = tidied(source)
        assert body.startswith(PROSE), source
        faults = {warning for warning in warnings if not warning.startswith("tidy_")}
        assert faults <= set(convert(source).warnings), source


def test_a_long_page_address_is_not_copied_into_every_picture():
    pictures = "".join(f'<img src="{number}.jpg">' for number in range(2000))
    data = {
        "selected_extractor": "readability",
        "crawled_url": f"https://example.org/{'a' * 20_000}/",
        "readability": {"title": "Fotos", "cleaned_html": f"<p>um</p>{pictures}"},
    }
    assert len(convert_article(data, Options(tidy=True)).markdown) < 1_500_000


def test_a_faithful_conversion_imports_no_editing_code():
    program = (
        "import sys, article_md\n"
        "block = {'title': 'Um', 'cleaned_html': '<p>dois <img src=/a.jpg></p>'}\n"
        "article_md.convert_article({'selected_extractor': 'readability', 'readability': block,"
        " 'crawled_url': 'https://example.org/'})\n"
        "sys.exit('article_md.editing.tidy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
