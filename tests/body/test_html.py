import pytest

from article_md import ArticleError
from support.bodies import body_of, convert, from_html
from support.reading import difference, page

A, B = "https://example.org/a", "https://example.org/b"

EMPHASIS = [
    ("<b>Nota: </b>texto", "**Nota:** texto"),
    ("antes<i> dentro </i>depois", "antes *dentro* depois"),
    ("<b>Nota:</b>texto", "<strong>Nota:</strong>texto"),
    ("o<i>“fim”</i>", "o<em>“fim”</em>"),
    ("<i>Casa</i><i>blanca</i>", "*Casablanca*"),
    ("<b>um <b>dois</b> três</b>", "**um dois três**"),
    ("<b><i>ambos</i></b>", "***ambos***"),
    ("<b>um <i>dois</b> três</i>", "**um *dois*** *três*"),
    ("<b><p>um</p><p>dois</p></b>", "**um**\n\n**dois**"),
    ("<b>um<br></b>dois", "**um**  \ndois"),
    ("in<b>crí</b>vel", "in**crí**vel"),
    ("<s>dez</s> nove", "~~dez~~ nove"),
    ("m<sup>2</sup> de CO<sub>2</sub> <u>já</u>", "m<sup>2</sup> de CO<sub>2</sub> <u>já</u>"),
    ("<b>5 €</b>kg", "<strong>5 €</strong>kg"),
]
SPACES = [
    ("um<b> </b>dois", "um dois"),
    (f'um<a href="{A}"> </a>dois', "um dois"),
    ("<div>um</div><div>dois</div>", "um\n\ndois"),
    ("<figure>um<figcaption>dois</figcaption></figure>três", "um\n\ndois\n\ntrês"),
    ("<dl><dt>um</dt><dd>dois</dd></dl>", "um\n\ndois"),
    ("um<br>dois<br><br><br>três", "um  \ndois\n\ntrês"),
    ("<h2>um<br>dois</h2>", "## um dois"),
    ("um \n\t dois&nbsp;km", "um dois\xa0km"),
    ("pala&shy;vra", "palavra"),
    ("<q>Sim</q>, disse", '"Sim", disse'),
]
SYNTAX = [
    ("- Bom dia.", "\\- Bom dia."),
    ("+ info", "\\+ info"),
    ("* Nota", "\\* Nota"),
    ("1974. O ano.", "1974\\. O ano."),
    ("# 1 do país", "\\# 1 do país"),
    ("&gt; Leia", "\\> Leia"),
    ("um<br>- dois", "um  \n\\- dois"),
    ("um<br>===", "um  \n\\==="),
    ("---", "\\---"),
    ("o *dito* aqui", "o \\*dito\\* aqui"),
    ("a tag &lt;b&gt;", "a tag \\<b>"),
    ("&amp;copy;", "\\&copy;"),
    ("[um](dois)", "\\[um\\](dois)"),
    ("[um](dois( )", "[um]\\(dois( )"),
    ("<h2>Número #</h2>", "## Número \\#"),
    (f'Veja!<a href="{A}">aqui</a>', f"Veja\\![aqui]({A})"),
]
NEEDS_NO_BACKSLASH = [
    *("[sic] 3 * 4 em nome_do_campo", "hotel 5* e mais", "#verão", "-5 graus", "1.500 pessoas"),
    *("a | b", "C:\\Users", "R$ 5 ~ 6", "Olá!", "(ver [1] e [2])", "@ana_", "o d`água"),
]
LINKS = [
    (f'<a href="{A}">um</a>', f"[um]({A})"),
    (f'<a href="{A}">{A}</a>', f"<{A}>"),
    ('<a href="../x y">um</a>', "[um](https://example.org/cidade/x%20y)"),
    ('<a href="//outro.example/">um</a>', "[um](https://outro.example/)"),
    ('<a href="#n">um</a>', "[um](https://example.org/cidade/2026/ponte#n)"),
    ('<a href="mailto:a@b.example">um</a>', "[um](mailto:a@b.example)"),
    ('<a href=" Java\nScript:go()">um</a>', "um"),
    ("<a>um</a>", "um"),
    (f'<a href="{A}_(b">um</a>', f"[um]({A}_\\(b)"),
    (f'<a href="{A}">um] dois</a>', f"[um\\] dois]({A})"),
    (f'<a href="{A}"><h2>um</h2><p>dois</p></a>', f"## [um]({A})\n\n[dois]({A})"),
    (f'<a href="{A}" title="o &quot;x&quot;">um</a>', f'[um]({A} "o \\"x\\"")'),
]
LISTS = [
    ("<ul><li>um<ul><li>dois</li></ul></li></ul>", "- um\n  - dois"),
    ("<ul><li>um</li><ul><li>dois</li></ul></ul>", "- um\n  - dois"),
    ('<ol start="9"><li>um<li>dois<p>três</ol>', "9. um\n10. dois\n\n    três"),
    ('<ol><li>um<li value="5">dois</ol>', "1. um\n\n5) dois"),
    ("<ul><li>um</ul><ul><li>dois</ul>", "- um\n\n+ dois"),
    ("<li>um<li> <li>dois", "- um\n- dois"),
    ("<ul><li>[x] feito</ul>", "- \\[x] feito"),
    ("<blockquote><p>um<p>dois</blockquote>", "> um\n>\n> dois"),
]
CODE = [
    ("<code>a*b_`c`</code>", "`` a*b_`c` ``"),
    ('<pre><code class="language-py">a\n\n\n  b</code></pre>', "```py\na\n\n\n  b\n```"),
    ("<pre>```\nx</pre>", "````\n```\nx\n````"),
]
TABLES = [
    ("<tr><th>a<th>b<tr><td>1|2<td>3<br>4", "| a | b |\n| --- | --- |\n| 1\\|2 | 3<br>4 |"),
    ("<tr><td>1<td>2", "|  |  |\n| --- | --- |\n| 1 | 2 |"),
    ("<tr><th>a<tr><td>1<td>2", "| a |  |\n| --- | --- |\n| 1 | 2 |"),
    (
        "<tr><th colspan=2>a<tr><td rowspan=2>1<td>2<tr><td>3",
        "| a |  |\n| --- | --- |\n| 1 | 2 |\n|  | 3 |",
    ),
    ("<caption>c</caption><tr><th>a<tr><td>1", "c\n\n| a |\n| --- |\n| 1 |"),
    ("<tr><td><h2>um</h2><p>dois<td>três", "## um\n\ndois\n\ntrês"),
]
DROPPED = [
    ("um<script>x</script><style>y</style><noscript>z</noscript><svg><text>s</svg>", "um"),
    ("um<button>Partilhar</button><select><option>x</select><!-- c -->", "um"),
    (f'um<iframe src="{A}"></iframe>', f"um\n\n<{A}>"),
    (f'um<video><source src="{A}">sem vídeo</video>', f"um\n\n<{A}>"),
]
FAITHFUL = [
    *(*EMPHASIS, *SPACES, *SYNTAX, *LINKS, *LISTS, *CODE, *DROPPED),
    *((f"<table>{rows}</table>", markdown) for rows, markdown in TABLES),
    *((text, text) for text in NEEDS_NO_BACKSLASH),
]


@pytest.mark.parametrize(("html", "markdown"), FAITHFUL)
def test_html_becomes_plain_and_faithful_markdown(html, markdown):
    document = convert(html)
    assert body_of(document) == markdown
    assert difference(html, markdown) is None
    assert document.warnings == ()


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        (f'<img src="{A}" alt="um [mapa"><img src="{A}">', f"![um \\[mapa]({A})"),
        ('<img src="/a.png"><img src="//example.org/a"><img src="data:,"><img>', ""),
        (f'<a href="{B}"><img src="a.png"></a>', ""),
        (f'<a href="{B}"><img src="{A}"></a>', f"[![]({A})]({B})"),
        (f'<img src="data:," data-src="{A}">', f"![]({A})"),
        (f'<img src="{A}/blank.gif" srcset="{A} 1x, {B} 2x">', f"![]({B})"),
        (f'<picture><source srcset="{A}"><img src="data:,"></picture>', f"![]({A})"),
        (f'<img src="{A}" srcset="{B} 2x">', f"![]({A})"),
    ],
)
def test_images(html, markdown):
    assert from_html(f"<p>{html}</p><p>fim</p>") == f"{markdown}\n\nfim".lstrip()


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<h1>O  “FIM” – <i>já</i></h1>um", "um"),
        ("um<h1>O 'fim' - já</h1><h1>O 'fim' - já</h1>", "um\n\n# O 'fim' - já"),
        ("<h1>Outro</h1><h1>O 'fim' - já</h1>", "# Outro\n\n# O 'fim' - já"),
        ("<h2>O 'fim' - já</h2>", "## O 'fim' - já"),
        (f"<h1><img src='{A}'>O 'fim' - já</h1>um", f"![]({A})\n\num"),
    ],
)
def test_only_a_first_h1_that_is_the_title_goes(html, markdown):
    assert from_html(html, title="O 'fim' - já") == markdown


def test_a_backslash_and_pipe_in_a_cells_code_keep_the_table():
    markdown = from_html("<table><tr><th>a<tr><td><code>x\\|y</code></table>")
    assert page(markdown).css_first("td").text() == "x\\|y"


@pytest.mark.parametrize("html", ["<canvas>x</canvas>", "<iframe></iframe>"])
def test_dropping_content_earns_a_warning(html):
    document = convert(f"um{html}")
    assert (body_of(document), document.warnings) == ("um", ("content_dropped",))


TEX = '<annotation encoding="application/x-tex"> a_1 &lt; `b` </annotation>'


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<math><mi>E</mi><mo>=</mo><msup><mi>c</mi><mn>2</mn></msup></math>", "E=c<sup>2</sup>"),
        ("<math><mfrac><mn>1</mn><msqrt><mi>x</mi></msqrt></mfrac></math>", "1/(√(x))"),
        ("<math><semantics><mi>x</mi><annotation>ex</annotation></semantics></math>", "x"),
        (f"<math><semantics><mi>a</mi>{TEX}</semantics></math>", "`` a_1 < `b` ``"),
        ('<math alttext="x^2"><mi>x</mi></math>', "`x^2`"),
        ('<math alttext="x" display="block"></math>', "\n\n`x`\n\n"),
        ('<i class="katex-mathml"><math>x</math></i><i class="katex-html">x</i>', "*x*"),
    ],
)
def test_a_formula_is_its_source_or_its_text(html, markdown):
    document = convert(f"<p>Seja {html} aqui.</p>")
    expected = f"Seja {markdown} aqui.".replace(" \n", "\n").replace("\n ", "\n")
    assert (body_of(document), document.warnings) == (expected, ())


@pytest.mark.parametrize("opening", ["<div>", "<span>", "<b><i>", "<blockquote>", "<ul><li>"])
def test_depth_up_to_the_limit_converts_and_beyond_it_is_refused(opening):
    levels = 2000 // opening.count("<")
    assert page(from_html(opening * levels + "fundo")).text().split() == ["fundo"]
    with pytest.raises(ArticleError) as raised:
        convert(opening * (levels + 1) + "fundo")
    assert raised.value.code == "too_deep"


@pytest.mark.parametrize(
    ("html", "language"),
    [
        ('<pre data-lang="sql">x</pre>', "sql"),
        ('<pre><code data-language="c++">x</code></pre>', "c++"),
        ('<pre class="brush: ruby; gutter: false">x</pre>', "ruby"),
        ('<pre class="sourceCode haskell">x</pre>', "haskell"),
        ('<div class="highlight highlight-source-go"><pre>x</pre></div>', "go"),
        ('<div class="language-sh highlighter-rouge"><div><pre>x</pre></div></div>', "sh"),
        ('<div data-lang="js"><pre class="language-ts">x</pre></div>', "ts"),
        ('<div class="lang-pt"><pre>x</pre><p></p></div>', ""),
        ('<pre data-lang="`">x</pre>', ""),
    ],
)
def test_a_code_block_takes_its_language_from_itself_or_its_wrapper(html, language):
    assert from_html(html) == f"```{language}\nx\n```"


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ('<code style="WHITE-SPACE:pre-wrap">a\n  b</code>', "```\na\n  b\n```"),
        ('<div style="white-space: pre"><tt>a\nb</tt></div>', "```\na\nb\n```"),
        ('<code style="white-space: pre">a<br>b</code>', "`a`  \n`b`"),
        ('use <code style="white-space: pre">a b</code> aqui', "use `a b` aqui"),
        ('<code style="white-space: nowrap">a\nb</code>', "`a b`"),
    ],
)
def test_code_whose_style_keeps_its_lines_keeps_them(html, markdown):
    assert from_html(html) == markdown


@pytest.mark.parametrize(
    ("head", "target"),
    [
        ('<base href="https://example.net/docs/">', "https://example.net/docs/mapa"),
        (f'<base target="_top"><base href="{A}/"><base href="{B}/">', f"{A}/mapa"),
        ('<base href="/velho/">', "https://example.org/velho/mapa"),
        ('<base href="javascript:void(0)">', "https://example.org/cidade/2026/mapa"),
    ],
)
def test_links_resolve_against_the_first_base_on_the_web(head, target):
    assert from_html(f'<head>{head}</head><a href="mapa">um</a>') == f"[um]({target})"


@pytest.mark.parametrize(
    "html",
    [
        f'<iframe src="{B}" data-src="{A}"></iframe>',
        f'<iframe data-cookieblock-src="{A}"></iframe>',
        f'<video data-poster-src="{B}"><source data-lazy-src="{A}"></video>',
        f'<object data="{A}"></object>',
        '<amp-iframe src="//example.org/a"></amp-iframe>',
        f'<amp-audio><source src="{A}"><p fallback>Sem suporte</p></amp-audio>',
    ],
)
def test_a_lazy_or_amp_player_becomes_a_link(html):
    document = convert(f"um{html}")
    assert [link.attrs["href"] for link in page(body_of(document)).css("a")] == [A]
    assert document.warnings == ()


def test_an_amp_player_without_an_address_earns_a_warning():
    assert convert('um<amp-youtube data-videoid="7"></amp-youtube>').warnings == (
        "content_dropped",
    )


@pytest.mark.parametrize(
    ("html", "address"),
    [
        (f'<img src="data:," data-hi-res-src="{A}">', A),
        (f'<img data-full="{A}.jpg">', f"{A}.jpg"),
        (f'<img src="{A}/spacer.gif" data-flickity-srcset="{A} 1x, {B} 2x">', B),
        (f'<img src="{A}" data-zoom-src="{B}">', A),
        (f'<img data-credit-image="{A}" data-share="{B}">', None),
        (f'<img data-img="{A}/{{width}}.jpg">', None),
        (f'<button>Ampliar<span><img src="{A}"></span></button>', A),
        (f'<button><picture><source srcset="{A}"><img></picture></button>', A),
        (f'<button><img src="{A}" width="16">Partilhar</button>', None),
    ],
)
def test_pictures_are_found_in_any_lazy_attribute_and_in_buttons(html, address):
    assert from_html(f"{html}<p>fim</p>") == (f"![]({address})\n\nfim" if address else "fim")


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<ul><li>a</li><div>b</div><ol><li>c</ol><li>d</ul>", "- a\n\n  b\n  1. c\n- d"),
        ("<ol><li>a</li>b<ul><li>c</ul></ol>", "1. a\n\n   b\n   - c"),
        ("<ul><li>a</li><p>b</p><li>c</ul>", "- a\n\nb\n\n- c"),
        ('<ol start="123456789"><li>a<li>b</ol>', "123456789. a\n123456790. b"),
        ('<ol start="999999999"><li>a<li>b</ol>', "999999999. a\n999999999. b"),
        ('<ol start=" +07th"><li>a</ol>', "7. a"),
    ],
)
def test_lists_keep_their_nesting_and_numbers(html, markdown):
    document = convert(html)
    assert (body_of(document), document.warnings) == (markdown, ())


@pytest.mark.parametrize("start", ["1234567890", "-2"])
def test_a_start_that_markdown_cannot_write_earns_a_warning(start):
    document = convert(f'<ol start="{start}"><li>a</ol>')
    assert (body_of(document), document.warnings) == ("1. a", ("content_dropped",))
