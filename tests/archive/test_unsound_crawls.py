"""A crawl that is truncated, or is no article, does not replace a sound one."""

import pytest

from article_md.archive.crawls import facts_of
from support.crawler import Crawler

CURATE = {"curate": True}
NOTICE = "Para ler o resto desta reportagem, faça já a sua assinatura."


@pytest.mark.parametrize("code", ["truncated", "not_an_article"])
def test_either_warning_makes_a_crawl_unsound(code):
    assert not facts_of({"warnings": [code], "title": "Ponte"})["is_sound"]


@pytest.mark.parametrize("is_one_name", [True, False])
def test_a_truncated_crawl_is_held_back_though_it_is_no_shorter(archive, is_one_name):
    crawler = Crawler(archive, is_one_name)
    crawler.visit(flags=CURATE)
    row = crawler.visit(ending=NOTICE, flags=CURATE)
    assert (row["status"], row["error_code"]) == crawler.held_back_as("doubtful_recrawl")
    assert crawler.live()["verdict"] == "ready"
