import pickle
from dataclasses import replace

import pytest

from article_md import Options, convert_article
from support.articles import article


@pytest.mark.parametrize("options", [Options(), Options(template="body")], ids=str)
def test_the_markdown_follows_the_metadata(options):
    document = pickle.loads(pickle.dumps(convert_article(article(tags=["a"]), options)))
    document.metadata.tags.append("\n\n*b*")
    assert document.markdown == convert_article(article(tags=["a", "*b*"]), options).markdown
    renamed = replace(document, metadata=replace(document.metadata, title="Outro"))
    with_both = convert_article(article(tags=["a", "*b*"], title="Outro"), options)
    assert renamed.markdown == with_both.markdown


def test_markdown_that_is_set_by_hand_stays():
    document = replace(convert_article(article()), markdown="Mine\n")
    assert document.markdown == "Mine\n"
    document.metadata.tags.append("a")
    with pytest.warns(UserWarning, match="set by hand"):
        assert document.markdown == "Mine\n"
