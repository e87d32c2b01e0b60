"""What `extract` reads from WARC files, whole or damaged. No extractor runs here."""

import gzip
import zipfile
import zlib
from datetime import UTC, datetime

import brotli
import pyarrow as pa
import pytest

from article_md.extract.decoding import as_html, undo_codings
from article_md.extract.files import read_file
from article_md.extract.found import Bad, BadPageError, Page, PassedOver
from article_md.model.article import MAX_BYTES
from support.warcs import PAGE, SENTENCE, chunked, record, response

BODY = PAGE.encode()
CHUNKED, GZIP = "Transfer-Encoding: Chunked", "Content-Encoding: gzip"
PACKERS = {
    "gzip": gzip.compress,
    "deflate": zlib.compress,
    "br": lambda data: brotli.compress(data, quality=1),
    "zstd": lambda data: pa.compress(data, "zstd", asbytes=True),
}


@pytest.fixture
def read(tmp_path):
    def read(data):
        (tmp_path / "crawl.warc").write_bytes(data)
        return list(read_file(str(tmp_path / "crawl.warc"), lambda share: None))

    return read


def html_of(page):
    return as_html(undo_codings(page.data, page.codings), page.content_type)


@pytest.mark.parametrize(
    "stored",
    [
        *(response("a", pack(BODY), f"Content-Encoding: {name}") for name, pack in PACKERS.items()),
        *(response("a", BODY, f"Content-Encoding: {name}", CHUNKED) for name in PACKERS),
        response("a", zlib.compress(BODY, wbits=-15), "Content-Encoding: deflate"),
        response("a", chunked(gzip.compress(BODY)), CHUNKED, GZIP),
        response("a", brotli.compress(gzip.compress(BODY)), "Content-Encoding: gzip, br"),
        response("a", BODY, "Content-Encoding: none"),
        response("a", BODY, "x-orig-content-encoding: br", "content-length: 99999"),
        response("a", BODY, "X-Crawler-Transfer-Encoding: chunked", status="HTTP/2 200"),
        response("a", version="1.1", date="2026-03-08T10:00:00.000Z"),
        response("a", BODY, "Content-Type: text/html; charset=iso-8859-1"),
    ],
    ids=lambda _: "",
)
def test_a_response_is_read_however_it_was_stored(read, stored):
    [page] = read(stored)
    assert html_of(page) == PAGE
    assert page.url == "https://gazeta.example/a"
    assert page.crawled_at == datetime(2026, 3, 8, 10, tzinfo=UTC)


def test_the_charset_comes_from_the_crawler_the_headers_the_page_or_the_bytes(read):
    identified = ['WARC-Identified-Payload-Type: text/html; charset="windows-1252"']
    pages = read(
        response("a", PAGE.encode("cp1252"), fields=identified)
        + response("b", PAGE.encode("cp1252"), "Content-Type: TEXT/HTML;charset=latin1")
        + response("c", PAGE.replace("utf-8", "iso-8859-1").encode("cp1252"))
        + response("d", PAGE.replace('<meta charset="utf-8">', "").encode("cp1252"))
        + response("e", PAGE.encode("utf-16"))
    )
    assert [SENTENCE in html_of(page) for page in pages] == [True] * 5


def test_other_records_are_counted_by_kind(read):
    found = read(
        record("warcinfo", None, b"software: Heritrix")
        + record("response", "dns:gazeta.example", b"20260308100000\n")
        + record("revisit", "https://gazeta.example/a", b"")
        + record("resource", "urn:pageinfo:https://gazeta.example/a", b"{}")
        + response("a", status="HTTP/1.1 404 Not Found")
        + response("b", b"GIF89a", "Content-Type: image/gif")
    )
    kinds = ["warcinfo record", "not HTTP", "revisit record", "resource record", "status 404"]
    assert found == [PassedOver(kind) for kind in (*kinds, "not HTML")]


@pytest.mark.parametrize(
    ("stored", "cause"),
    [
        (response("a", fields=["WARC-Truncated: length"]), "only its start"),
        (response("a", fields=["WARC-Segment-Number: 1"]), "segments"),
        (response("a", BODY[:500], f"Content-Length: {len(BODY)}"), "broke off after 500"),
        (response("a").replace(b"sessenta", b"setenta "), "Digest does not match"),
    ],
    ids=lambda _: "",
)
def test_a_bad_record_is_named_and_the_rest_go_on(read, stored, cause):
    bad, page = read(stored + response("b"))
    assert bad.place.endswith("crawl.warc, record 1 (https://gazeta.example/a)")
    assert cause in bad.cause
    assert html_of(page) == PAGE


@pytest.mark.parametrize("coding", [*PACKERS, "chunked"])
def test_a_body_that_is_cut_short_is_refused(coding):
    with pytest.raises(BadPageError, match="cut short"):
        undo_codings(PACKERS.get(coding, chunked)(BODY)[:-60], (coding,))


@pytest.mark.parametrize("coding", PACKERS)
def test_a_body_that_unpacks_past_the_limit_is_refused(coding):
    with pytest.raises(BadPageError, match="more than 32 MiB"):
        undo_codings(PACKERS[coding](b" " * (MAX_BYTES + 9)), (coding,))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_cut_anywhere_gives_the_records_before_it_and_says_so(read, pack):
    first, second = pack(response("a")), pack(response("b"))
    for length in range(1, len(second) - 4, 7):
        *before, bad = read(first + second[:length])
        pages = [found for found in before if isinstance(found, Page)]
        assert {html_of(found) for found in pages} == {PAGE}
        assert isinstance(bad, Bad)
        assert "The records before it were read" in bad.cause


def test_a_flipped_byte_never_gives_other_text(read):
    first, second = gzip.compress(response("a")), gzip.compress(response("b"))
    for at in range(10, len(second), 5):
        damaged = bytearray(second)
        damaged[at] ^= 0x10
        found = read(first + damaged + first)
        assert isinstance(found[0], Page)
        may_be_padding = at == len(second) - 9  # the last byte before the checksum and the length
        assert isinstance(found[-1], Bad) or may_be_padding
        assert {html_of(page) for page in found if isinstance(page, Page)} == {PAGE}


def test_a_warc_with_a_damaged_start_is_not_taken_for_a_page(read):
    [bad] = read(response("a")[20:])
    assert "No WARC record starts here" in bad.cause


def test_a_wrong_length_ends_the_file(read):
    page, bad = read(response("a") + response("b").replace(b"sessenta", b"sessenta e mais dez"))
    assert isinstance(page, Page)
    assert bad.place.endswith("record 2")
    assert "Content-Length" in bad.cause


def test_a_warc_may_be_gzipped_whole_or_lie_in_a_wacz(read, tmp_path):
    records = [response("a"), response("b")]
    with zipfile.ZipFile(tmp_path / "a.wacz", "w") as wacz:
        wacz.writestr("datapackage.json", "{}")
        wacz.writestr("archive/data.warc.gz", b"".join(map(gzip.compress, records)))
    for data in (gzip.compress(b"".join(records)), (tmp_path / "a.wacz").read_bytes()):
        assert [html_of(page) for page in read(data)] == [PAGE, PAGE]
