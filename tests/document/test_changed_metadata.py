import json
import pickle
from dataclasses import asdict, replace

import pytest
from pydantic import TypeAdapter

from article_md import Document, Options, convert_article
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


def test_a_document_can_be_a_flow_parameter():
    document, adapter = convert_article(article()), TypeAdapter(Document)
    assert adapter.validate_json(adapter.dump_json(document)) == document


def test_options_are_their_fields_alone():
    options = Options(tidy=True)
    convert_article(article(), options)
    assert Options(**vars(options)) == options


def test_it_is_a_dataclass_of_four_fields():
    document = convert_article(article())
    assert list(json.loads(json.dumps(asdict(document)))) == [
        *("markdown", "metadata", "warnings", "body")
    ]
    assert (
        Document(document.markdown, document.metadata, document.warnings, document.body) == document
    )
