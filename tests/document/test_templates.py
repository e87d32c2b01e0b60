import pickle
import re

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from article_md import ArticleError, Options, convert_article, load_options
from support.articles import URL, article
from support.reading import page
from support.seeded import seeded

FULL = article(authors=["Ana", "Rui"], publish_date="2026-08-20", top_image=f"{URL}.jpg")
PIECES = [
    *"\\`*_[]()<>#!&;|~-+=:.^{}\"' a1",
    *("<b>", "&amp;amp;", "&amp;copy", "1. ", "---", "https://example.org/", "www.example.org"),
]
DOUBLING = "{% set n = namespace(a='ab') %}{% for _ in range(60) %}TWICE{% endfor %}"
GREEDY = [
    *("{{ 'a' | center(9999999999) }}", "{{ title.zfill(9999999999) }}", "{{ 9999999999 * tags }}"),
    *("{{ '%9999999999s' % 1 }}", "{{ '{:{}}'.format(1, 9999999999) }}"),
    *("{{ tags | map('indent', 9999999999) | first }}", "{{ tags | slice(99999999) | list }}"),
    *("{{ ('a' * 99999).replace('a', 'b' * 99999) }}", "{{ range(99999) | join('a' * 99999) }}"),
    *(DOUBLING.replace("TWICE", f"{{% set n.a = {a} %}}") for a in ("n.a ~ n.a", "n.a + n.a")),
    *(
        DOUBLING.replace("TWICE", f"{{% set n.a = {a} %}}")
        for a in ("[n.a, n.a]", "dict(b=n.a, c=n.a)")
    ),
    "{% for _ in range(99999) %}" + "text " * 99 + "{% endfor %}",
]
hazards = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join).filter(str.strip)


@pytest.fixture(scope="module")
def options_with(tmp_path_factory):
    path = tmp_path_factory.mktemp("templates") / "page.j2"

    def options_with(text, **others):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_options(Options(template=path, **others))

    return options_with


def test_english_differs_only_in_its_labels():
    expected = convert_article(FULL).markdown
    labels = {"Autor": "Author", "Publicado em": "Published", "Fonte original": "Original source"}
    for label, english in (labels | {"Imagem principal": "Main image"}).items():
        expected = expected.replace(label, english)
    assert convert_article(FULL, Options(template="English")).markdown == expected


@pytest.mark.parametrize("front_matter", [False, True])
def test_body_is_one_front_matter_and_the_body(front_matter):
    markdown = convert_article(FULL, Options(template="body", front_matter=front_matter)).markdown
    _, header, body = markdown.split("---\n")
    assert (yaml.safe_load(header)["author"], body) == (["Ana", "Rui"], "\nA ponte reabriu.\n")


def test_a_file_as_windows_saves_it(options_with):
    clean = (
        "# {{ title }}\n\n{{ authors }}{{ subtitle }}, {{ language | default('?') }}\n\n{{ body }}"
    )
    expected = "# Ponte reaberta\n\nAna, Rui, ?\n\nA ponte reabriu.\n"
    saved = f"\ufeff\n{clean}\n\n".replace("\n", "\r\n").replace("title", "Title | TRIM")
    assert convert_article(FULL, options_with(clean)).markdown == expected
    assert convert_article(FULL, options_with(saved)).markdown == expected


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"{{ title }", "unexpected '}'"),
        (b"{% if tags %}{{ titel }}{% endif %}", "unknown variable 'titel'"),
        (b"{% if tags %}{{ title | shout }}{% endif %}", "unknown filter 'shout'"),
        (b"{% if tags is lovely %}{% endif %}", "unknown test 'lovely'"),
        (b"{% include 'other.j2' %}", "other files"),
        (b"{{ title.__class__ }}", "sandbox"),
        (b"{{ title['__class__'] }}", "unsafe"),
        (b"{{ tags.append('x') }}", "unsafe"),
        (b"{{ publish_date.strftime('%Y') }}", "no attribute 'strftime'"),
        (
            b"{% for a in range(999) %}{% for b in range(999) %}{% endfor %}{% endfor %}",
            "repeats",
        ),
        (b"{{ title.upper }}", "needs ()"),
        (b"{{ 9 ** (9 ** 9) }}", "repeats"),
        (b"{{ '-' * 9999999999 }}", "repeats"),
        *((code.encode(), "repeats") for code in GREEDY),
        (b"{% macro a() %}{{ a() }}{% endmacro %}{{ a() }}", "recursion"),
        (b"T\xedtulo", "UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(options_with, line, cause):
    with pytest.raises(ValueError, match=f"page.j2, line 3: .*{re.escape(cause)}"):
        options_with(b"{{ body }}\r\n\r\n" + line + b"\r\nend")


def test_a_missing_file_names_the_built_in_templates():
    with pytest.raises(ValueError, match=r"Cannot read englsh.*standard, english, body"):
        convert_article(FULL, Options(template="englsh"))


@pytest.mark.parametrize("use", ["authors[5]", "body * 9999999 if authors[1:] else body"])
def test_a_fault_with_an_article_names_the_line(options_with, use):
    options = options_with("{{ body }}\n{{ " + use + " }}")
    with pytest.raises(ArticleError, match=r"page\.j2, line 2") as raised:
        convert_article(FULL, options)
    assert raised.value.code == "template_error"


@pytest.mark.parametrize("header", ['---\ntitle: "{}"\n---', '+++\ntitle = "{}"\n+++'])
def test_broken_front_matter_is_never_written(options_with, header):
    data = article(title='A "ponte"')
    with pytest.raises(ArticleError, match=r"broken front matter.*tojson"):
        convert_article(data, options_with(header.format("{{ title }}")))
    mended = options_with(header.replace('"{}"', "{{ title | tojson }}"))
    assert convert_article(data, mended).markdown == header.format(r"A \"ponte\"") + "\n"


def test_the_content_travels_with_the_options(options_with):
    options = options_with("{{ host }}")
    options.options.template.unlink()
    assert convert_article(FULL, pickle.loads(pickle.dumps(options))).markdown == "example.org\n"


def test_a_large_article_may_pass_through_many_filters(options_with):
    text = "{% for a, b in [('ponte', 'via')] %}{{ body | replace(a, b) | indent(2) | hugo }}"
    options = options_with(text + "{{ '%s %5d' | format(loop.index, 20260820) }}{% endfor %}")
    markdown = convert_article(article("<p>A ponte reabriu.</p>" * 3000), options).markdown
    assert markdown.count("A via") == 3000 and markdown.endswith("1 20260820\n")


def test_it_gets_the_id_the_crawl_time_and_the_kept_fields(options_with):
    text = "{{ article_id }} {{ crawled_at }} {{ fields.job }}{{ fields.id }}"
    data = FULL | {"crawled_at": "2026-08-21", "job": "*a*\n\nb"}
    document = convert_article(data, options_with(text, keep_field=("job", "id")))
    assert document.markdown == f"{document.article_id} 2026-08-21T00:00:00+00:00 \\*a\\* b\n"


def test_options_are_named_by_content(options_with):
    assert str(Options(tidy=True, template="standard")) == "tidy"
    assert str(Options(template="body")) == "template=body"
    assert str(options_with("a")) == str(options_with("\ufeffa\r\n")) != str(options_with("b"))


@seeded()
@given(hazards, hazards)
@pytest.mark.parametrize(
    ("layout", "tags"),
    [
        ("{0}\n{1}", {"p"}),
        ("{0} {1}", {"p"}),
        ("## {0}\n\n- {1}", {"h2", "ul", "li"}),
        ("see https://example.org/a{0} {1}", {"p"}),
        ("| {0} |\n|---|\n| {1} |", {"table", "thead", "tbody", "tr", "th", "td"}),
    ],
)
def test_values_stay_text_wherever_they_stand(options_with, layout, tags, title, tag):
    options = options_with(layout.format("{{ title }}", "{{ tags }}"))
    document = convert_article(article(title=title, tags=[tag]), options)
    prefix = "see https://example.org/a" if layout.startswith("see") else ""
    expected = f"{prefix}{document.metadata.title} {document.metadata.tags[0]}".split()
    for github in (False, True):
        body = page(document.markdown, github)
        assert body.text().split() == expected
        assert {node.tag for node in body.css("*")} - {"body", "a"} == tags


@seeded()
@given(hazards)
def test_yaml_attributes_and_link_targets_read_back_exactly(options_with, text):
    options = options_with(
        "---\ntitle: {{ title | yaml }}\ntags: {{ tags | yaml }}\n---\n"
        "[a]({{ original_url | url }}) <img alt='{{ title | e }}'>"
    )
    data = article(title=text, tags=[text, "b"]) | {"crawled_url": f"{URL}/a_(b?c=*&amp;amp;"}
    document = convert_article(data, options)
    header, _, rest = document.markdown.removeprefix("---\n").partition("\n---\n")
    metadata = document.metadata
    assert yaml.safe_load(header) == {"title": metadata.title, "tags": metadata.tags}
    assert page(rest).css_first("a").attrs["href"] == metadata.original_url
    assert page(rest).css_first("img").attrs["alt"] == metadata.title
