"""Which addresses are one page's, and which wrap another."""

from base64 import urlsafe_b64encode
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from article_md.model.addresses import address_id, address_key, host_key
from article_md.model.tracking import without_tracking
from article_md.model.wrappers import unwrapped
from support.seeded import seeded

SITE = "https://diario.example"
STORY = f"{SITE}/cidade/ponte-velha-reaberta-hoje"
INCIDENTAL = [
    *("utm_source=feed", "ns_campaign=capa", "at_custom1=x", "ref=rss", "amp;utm_medium=x"),
    *("PHPSESSID=9f2c", "jsessionid=A1", "CFID=71", "session_id=9f2c77", "utm%5Fterm=x"),
    *("print=1", "print", "printable=yes", "view=print", "tmpl=component&print=1&page="),
]


def google_news(address):
    size = len(address.encode())
    length = bytes([size]) if size < 128 else bytes([size & 127 | 128, size >> 7])
    token = urlsafe_b64encode(b'\x08\x13"' + length + address.encode() + b"\xd2\x01\x00")
    return f"https://news.google.com/rss/articles/{token.decode().rstrip('=')}?oc=5"


WRAPPERS = [
    google_news,
    lambda address: f"https://web.archive.org/web/20260325120000/{address}",
    lambda address: f"http://web.archive.org/web/2026id_/{address.replace('://', ':/', 1)}",
    lambda address: f"https://archive.ph/2026.03.25-120000/{address}",
    lambda address: f"https://archive.today/newest/{quote(address, safe='')}",
    lambda address: f"https://www.google.com.br/url?sa=t&q=&url={quote(address, safe='')}&usg=A",
    lambda address: f"https://l.facebook.com/l.php?u={quote(address, safe='')}&h=AT0",
    lambda address: f"https://diario-example.cdn.ampproject.org/c/s/{address[8:]}",
    lambda address: f"https://www.google.com/amp/s/{address[8:]}",
]
names = st.text("abcxyzçã橋0123456789-_", min_size=1, max_size=40)
paths = st.lists(names, min_size=1, max_size=4).map(lambda parts: "/" + "/".join(parts))
queries = st.lists(names.map("id={}".format), max_size=2)


def address_of(path, parameters):
    return SITE + path + ("?" if parameters else "") + "&".join(parameters)


@pytest.mark.parametrize(
    "spelling",
    [
        "http://WWW.Diário.example:80/ação,1/?id=2",
        "https://xn--dirio-yqa.example.:443/a%c3%a7%C3%A3o%2c%31?utm_source=feed&id=2#comments",
        "https://reader@diário.example/ação,1?id=2&fbclid=x#/",
    ],
)
def test_spellings_of_an_address_have_one_id(spelling):
    assert address_id(spelling) == address_id("https://diário.example/ação,1?id=2")


def test_other_pages_have_other_ids():
    ends = ["", ":8080", "/a", "/A", "/a/b", "/a%2Fb", "/a?id=1", "/a?id=2", "/#/1", "/#/2", "/#!3"]
    assert len({address_id(SITE + end) for end in [*ends, "/%E7", "/%E8"]}) == len(ends) + 2


@pytest.mark.parametrize(
    "spelling",
    [
        *(f"{STORY};jsessionid=0A1B.node2", f"{STORY}/;JSESSIONID=0A?print=1", f"{STORY}#xtor=R-1"),
        *(f"{STORY}?sid={'9f' * 16}", f"{STORY}/x/..", STORY.replace("/cidade", "/./a/../cidade")),
        STORY.replace("/cidade", f"/(S({'a1' * 12}))/cidade"),
        f"https://x.cdn.ampproject.org/v/s/{STORY[8:]}?amp_js_v=0.1&usqp=mq#amp_tf=x",
        f"https://webcache.googleusercontent.com/search?q=cache:Ab3dEf6hIj9J:{STORY}+&cd=1",
    ],
)
def test_what_is_not_part_of_a_page_is_not_in_its_key(spelling):
    assert address_key(spelling) == STORY.removeprefix("https://")


@pytest.mark.parametrize(
    "rest",
    [
        *("/ler?print=4711", "/ler?sid=4711", f"/ler?sid={'9f' * 16}", "/ata?session_id=12"),
        *("/a;b;c,1.html", "/ler?ref=A7", "/a?b=2&a=1", "/a//b", "/it's?q='{x}'", "#/?id=3"),
        "/ler?url=https://agencia.example/ponte",
    ],
)
def test_what_may_select_a_page_stays_as_it_is_written(rest):
    assert address_key(SITE + rest) == f"diario.example{rest}"


def test_a_link_keeps_its_session_and_its_print_view():
    link = f"{STORY};jsessionid=A1?print=1&PHPSESSID=9f"
    assert without_tracking(f"{link}&ns_campaign=capa") == link


def test_a_sharp_s_makes_another_host():
    assert host_key("Straße.example.") == "xn--strae-oqa.example" != host_key("strasse.example")
    assert address_id("https://straße.example/a") != address_id("https://strasse.example/a")


def test_an_address_that_the_parser_refuses_has_a_key():
    assert address_key("https://www.a.example:99999/b/?utm_id=1") == "a.example:99999/b"
    assert address_key("https://a.example/\ud800/") == "a.example/\ud800"


@pytest.mark.parametrize(
    "address",
    [
        "https://www.google.com/url?q=ponte",
        "https://www.google.com/url?q=javascript:alert(1)",
        f"https://www.google.com/search?q={STORY}",
        f"https://google.com.evil.example/url?q={STORY}",
        f"https://notarchive.org/web/2026/{STORY}",
        "https://archive.ph/x7Kq2",
        "https://news.google.com/articles/CBMi",
        google_news("AU_yqLopaque"),
    ],
)
def test_an_address_that_spells_no_target_is_left(address):
    assert unwrapped(address) == address


@seeded()
@given(st.text(st.characters(exclude_characters="#%&+/=?\\", exclude_categories=["C", "Z"])))
def test_escaping_never_changes_an_id(name):
    assert address_id(f"{SITE}/{quote(name)}") == address_id(f"{SITE}/{name}")


@seeded()
@given(paths, queries, st.lists(st.sampled_from(INCIDENTAL), max_size=3), st.integers(0, 2))
def test_incidental_parameters_leave_the_plain_address_as_the_key(path, own, added, place):
    address = address_of(f"/.{path}/", own[:place] + added + own[place:])
    assert address_key(address) == address_of(path, own).removeprefix("https://")


@seeded()
@given(paths, queries, st.lists(st.sampled_from(WRAPPERS), min_size=1, max_size=3))
def test_wrappers_stand_for_the_address_within(path, parameters, wrappers):
    address = wrapped = address_of(path, parameters)
    for wrap in wrappers:
        wrapped = wrap(f"https://{wrapped.partition('://')[2]}")
    assert unwrapped(wrapped) == address
    assert address_id(wrapped) == address_id(address)


@seeded()
@given(st.sampled_from(["", "http://", f"{SITE}/", "https://archive.ph/"]), st.text())
def test_any_text_has_an_id(start, text):
    assert len(address_id(start + text)) == 16
