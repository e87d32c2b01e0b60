"""When an article takes the id of its canonical link, or of the page that a link led to."""

import pytest

from article_md import convert_article, stages
from article_md.model.addresses import address_id
from support.articles import article, save

SITE = "https://diario.example"
STORY = f"{SITE}/cidade/ponte-velha-reaberta-hoje"
OPAQUE_NEWS = "https://news.google.com/rss/articles/CBMiBkFVX3lxTA?oc=5"
HOMES = ("/index.php?option=com_content&view=featured&Itemid=101", "/?page_id=2", "/v2/")


def crawl(address, canonical=None, title="Ponte Velha é reaberta hoje", **others):
    data = article(title=title, canonical_link=canonical)
    return convert_article(data | {"crawled_url": address} | others)


@pytest.mark.parametrize(
    ("copy", "canonical"),
    [
        (f"{STORY}/amp/", STORY),
        (f"{STORY}?ref=rss", STORY),
        (f"{SITE}/cidade/titulo-antigo", STORY),
        (f"{SITE}/?p=81", STORY),
        (f"{SITE}/", STORY),
        ("https://curto.example/x7Kp", STORY),
        (f"https://cache.example/c/s/{STORY.removeprefix('https://')}", STORY),
        ("https://m.diario.example/obra?amp=1", f"{SITE}/obra"),
        ("https://curto.example/x7Kp", f"{SITE}/noticia/44711"),
        ("https://bit.ly/ponte", STORY),
        (OPAQUE_NEWS, STORY),
        (f"https://web.archive.org/web/2026/{SITE}/?p=81", f"https://archive.ph/2026/{STORY}"),
        (f"{SITE}/capa/obras-ficam-prontas", f"{SITE}/cidade/obras-ficam-prontas"),
        (f"{SITE}/artigo/8172/ponte-velha-reaberta", f"{SITE}/artigo/8172"),
        (f"{SITE}/ponte-velha-reaberta-817263", f"{SITE}/obras-ficam-prontas-817263"),
        (f"{SITE}/ler.php?id=7&origem=capa", f"{SITE}/ler.php?id=7"),
    ],
)
def test_a_copy_has_the_id_of_its_canonical_address(copy, canonical):
    document = crawl(copy, canonical)
    assert document.article_id == crawl(canonical).article_id == address_id(canonical)
    assert document.address_id == address_id(copy)


@pytest.mark.parametrize(
    ("address", "claim"),
    [
        *((STORY, SITE + end) for end in ("/", "/index.html", "/pt-br/", "/cidade/", "/politica")),
        *((STORY, SITE + end) for end in ("/tag/ponte", "/noticias/page/2", "/2026/03/")),
        *((STORY, SITE + end) for end in ("/404.html", "/pagina-nao-encontrada", "/login?id=3")),
        (STORY, f"{SITE}/cidade/feira-do-livro-bate-recorde"),
        (STORY, "https://agencia.example/ponte-velha-reaberta-hoje"),
        (f"{STORY}?page=2", STORY),
        (f"{SITE}/obras-e-vias-publicas/viaduto", f"{SITE}/obras-e-vias-publicas"),
        (f"{SITE}/ler.php?id=7", f"{SITE}/ler.php"),
        (f"{SITE}/ler.php?n=7", f"{SITE}/ler.php"),
        (f"{SITE}/app#/noticia/7", f"{SITE}/app"),
        *(("https://curto.example/x7Kp", SITE + end) for end in ("/", "/obra", "/tag/44711")),
        *((own, SITE + home) for own in (STORY, f"{SITE}/?p=81", OPAQUE_NEWS) for home in HOMES),
        (f"{SITE}/index.php?view=article&id=7&Itemid=10101", f"{SITE}/index.php?Itemid=10101"),
        *((f"https://local.example/{end}", STORY) for end in ("noticia/44711", "n44711", "44711")),
        ("https://local.example/4e062ebd37", STORY),
        ("https://www.local.example/x7Kp", STORY),
        ("https://ana.substack.com/p/7", "https://substack.com/ponte-velha-reaberta-hoje"),
        (STORY, f"{SITE}/cidade/ponte-velha-reaberta-em-breve"),
        (f"{SITE}/?p=81", f"{SITE}/temas/ponte-velha-reaberta"),
        (f"{SITE}/?p=81", f"{SITE}/ponte-velha"),
        (f"{SITE}/2026/03/25/ponte-velha-reaberta", f"{SITE}/2026/03/24/ponte-velha-reaberta"),
        (f"{SITE}/20260325/viaduto", f"{SITE}/20260325/feira"),
        (f"{SITE}/noticia/44711", f"{SITE}/noticia/44712/ponte-velha-reaberta"),
        (f"{SITE}/secao/12345/viaduto", f"{SITE}/secao/12345"),
        (f"{SITE}/viaduto/ao-vivo", f"{SITE}/feira/ao-vivo"),
        (f"{STORY}-2", STORY),
        (f"{STORY}/2/", STORY),
    ],
)
def test_a_claim_that_may_be_another_pages_is_not_believed(address, claim):
    assert crawl(address, claim).article_id == address_id(address)


def test_either_extractor_may_give_the_canonical_address():
    trafilatura = {"canonical_url": STORY}
    assert crawl(f"{STORY}/amp", SITE, trafilatura=trafilatura).article_id == address_id(STORY)
    short = {"canonical_url": f"{SITE}/a/8172"}
    assert crawl(STORY, STORY, trafilatura=short).article_id == address_id(STORY)


@pytest.mark.parametrize("joined", [f"{STORY},{STORY}", f"{SITE}/, {STORY}"])
def test_links_joined_by_commas_are_tried_in_turn(joined):
    assert crawl(f"{SITE}/?p=81", joined).article_id == address_id(STORY)


@pytest.mark.parametrize(
    ("title", "slug", "other"),
    [
        ("Старый мост снова открыт", "старый-мост-снова-открыт", "ярмарка-книг-бьёт-рекорд"),
        ("पुराना पुल फिर खुला", "पुराना-पुल-फिर-खुला", "पुस्तक-मेले-में-भीड़"),
        ("إعادة فتح الجسر القديم", "اعادة-فتح-الجسر-القديم", "معرض-الكتاب-يحقق-رقما"),
        ("老桥今日重新开放通车", "老桥重新开放", "书展今日创下纪录"),
        ("오래된 다리 다시 개통", "오래된-다리-다시-개통", "도서전-관람객-신기록"),
        ("Brücke für Fußgänger geöffnet", "bruecke-fuer-fussgaenger", "buchmesse-mit-rekord"),
    ],
)
def test_a_slug_fits_a_headline_in_any_script(title, slug, other):
    own = f"{SITE}/?p=81"
    assert crawl(own, f"{SITE}/{slug}", title).article_id == address_id(f"{SITE}/{slug}")
    assert crawl(own, f"{SITE}/{other}", title).article_id == address_id(own)


def test_the_sites_name_is_no_part_of_the_headline():
    title = "Obras do viaduto terminam mais cedo | Diário Popular Paulista"
    assert crawl(STORY, f"{SITE}/diario-popular-paulista", title).article_id == address_id(STORY)


@pytest.mark.parametrize("link", [OPAQUE_NEWS, "https://t.co/abc", "https://cur.to/x7Kq"])
def test_an_opaque_link_stands_for_the_article_that_it_led_to(link):
    def id_after(crawled, canonical=None):
        return crawl(crawled, canonical, input_meta={"url": link}).article_id

    assert id_after(STORY) == id_after(f"{SITE}/?p=81", STORY) == address_id(STORY)
    assert id_after(f"{SITE}/") == id_after(f"{SITE}/login") == address_id(link)
    local = "https://local.example/noticia/44711"
    assert id_after(local, STORY) == address_id(local)


def test_a_snapshot_has_its_publishers_host(tmp_path):
    data = article() | {"crawled_url": f"https://web.archive.org/web/2026/{STORY}"}
    valid = stages.validate(stages.load(str(save(tmp_path / "a.json", data))))
    assert (valid.canonical_host, valid.article_id) == ("diario.example", address_id(STORY))
