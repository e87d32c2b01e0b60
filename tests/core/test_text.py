import pytest

from article_md.model.text import count_words


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("A obra\xa0termina em\nmaio.", 5),
        ("Tiếng Việt có dấu cách", 5),
        ("서울 시내 버스", 3),
        ("橋が開通した。 2026", 7),
        ("สะพานเปิดแล้ว", 4),
    ],
)
def test_words_are_counted_in_scripts_with_and_without_spaces(text, count):
    assert count_words(text) == count
