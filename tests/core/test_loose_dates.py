import pytest
from hypothesis import given
from hypothesis import strategies as st

from article_md import Options, convert_article
from support.articles import article
from support.seeded import seeded


def read(text, options=None, **others):
    return convert_article(article(publish_date=text) | others, options or Options())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Publicado em 5 de março de 2025", "2025-03-05"),
        ("1º de MAIO de 2025 às 14h30", "2025-05-01"),
        ("mar., 9 de sept. del 2025", "2025-09-09"),
        ("mar 4 mar 2025", "2025-03-04"),
        ("Sept. 3rd, 2025 at 2:05 p.m. GMT", "2025-09-03T14:05:00+00:00"),
        ("the 3rd of June 2025, 12 am UTC", "2025-06-03T00:00:00+00:00"),
        ("Freitag, 7. März 2025, 08.15 Uhr", "2025-03-07"),
        ("1er août 2025 à 9 h 05", "2025-08-01"),
        ("lunedì 2 giugno 2025, ore 10:00 (UTC+2)", "2025-06-02T10:00:00+02:00"),
        ("seg, 10 fev 2025 07:45:10 -0300", "2025-02-10T07:45:10-03:00"),
        ("10-Feb-2025 07:45 GMT+0530", "2025-02-10T07:45:00+05:30"),
        ("10 fev 2025 07:45 GMT-3", "2025-02-10T07:45:00-03:00"),
        ("Mon Feb 10 07:45:10 UTC 2025", "2025-02-10T07:45:10+00:00"),
        ("Mon Feb 10 2025 07:45:10 GMT-0300 (Brasilia Standard Time)", "2025-02-10T07:45:10-03:00"),
        ("2025-02-10 07:45:10.5 UTC", "2025-02-10T07:45:10+00:00"),
        ("2025-02-10T07:45:10 GMT", "2025-02-10T07:45:10+00:00"),
        ("2025-02-10 07:45:10 -0300 UTC", "2025-02-10T07:45:10-03:00"),
        ("February 10, 2025 7:45 PM IST", "2025-02-10"),
        ("25/03/2025 - 10h30", "2025-03-25"),
        ("3/25/2025 1:00 PM", "2025-03-25"),
        ("3/25/25", "2025-03-25"),
        ("25.03.2025", "2025-03-25"),
        ("06/06/2025", "2025-06-06"),
        *((epoch, "2024-04-02T23:40:30+00:00") for epoch in (1712101230, "1712101230123")),
        ({"$date": {"$numberLong": "1712101230123"}}, "2024-04-02T23:40:30+00:00"),
        ({"$date": "2024-04-02T23:40:30.123Z"}, "2024-04-02T23:40:30+00:00"),
        ("3. Jänner 2025", "2025-01-03"),
        ("2025/3/4", "2025-03-04"),
        ("2025年3月4日 10:00", "2025-03-04"),
        ("2025년 3월 4일", "2025-03-04"),
    ],
)
@pytest.mark.parametrize("options", [Options(), Options(curate=True)], ids=str)
def test_a_date_with_one_reading_is_taken(text, expected, options):
    document = read(text, options)
    assert document.metadata.publish_date == expected
    assert "unparsed_date" not in document.warnings


@pytest.mark.parametrize(
    "text",
    [
        *("05.06.2025", "25/03/24", "5 jui 2025", "março de 2025", "5 de março", "há 2 dias"),
        *("30 de fevereiro de 2025", "3 a 5 de março de 2025", "5 Mar 2025 to 6 Mar 2025"),
    ],
)
def test_any_other_stays_out(text):
    document = read(text)
    assert (document.metadata.publish_date, document.warnings) == (None, ("unparsed_date",))


def test_a_strict_source_wins_wherever_it_stands():
    document = read("5 de março de 2025", input_meta={"quando_publicado": "2025-03-06"})
    assert document.metadata.publish_date == "2025-03-06"


def test_the_first_with_one_reading_wins():
    metadata = read("05/03/2025", input_meta={"quando_publicado": "March 5, 2025"}).metadata
    assert metadata.publish_date == "2025-03-05"
    assert metadata.sources["publish_date"] == "input_meta.quando_publicado"


@seeded(200)
@given(st.dates().filter(lambda day: day.year > 999), st.sampled_from("/.-"), st.booleans())
def test_figures_are_read_rightly_or_not_at_all(day, separator, day_first):
    figures = (day.day, day.month) if day_first else (day.month, day.day)
    found = read(separator.join(map(str, (*figures, day.year)))).metadata.publish_date
    assert found == (day.isoformat() if day.day > 12 or day.day == day.month else None)
