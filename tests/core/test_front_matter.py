import yaml
from hypothesis import assume, example, given
from hypothesis import strategies as st

from article_md import Options, convert_article
from support.articles import URL, article
from support.seeded import seeded


def split(data):
    document = convert_article(data, Options(front_matter=True))
    header, _, rest = document.markdown.removeprefix("---\n").partition("\n---\n\n")
    return yaml.safe_load(header), rest, document.metadata


def test_it_stands_above_the_unchanged_document():
    data = article(authors=["Mesa"], publish_date="2026-08-20", tags="a;b", meta_lang="no")
    values, rest, _ = split(data)
    assert rest == convert_article(data).markdown
    assert values == {
        "title": "Ponte reaberta",
        "author": ["Mesa"],
        "date": "2026-08-20",
        "site_name": "example.org",
        "tags": ["a", "b"],
        "language": "no",
        "source": URL,
    }


@seeded(150)
@given(
    st.text(
        st.sampled_from("\"'\\:#-[]{}&*!|>%@`~ 1e.\x85\x9b\ufffe") | st.characters(codec="utf-8")
    )
)
@example("--- a: [b] # c " * 30)
def test_any_value_reads_back_exactly(text):
    values, _, metadata = split(article(title=f"{text}.", tags=[text]))
    assume(metadata.tags)
    assert (values["title"], values["tags"]) == (metadata.title, metadata.tags)
