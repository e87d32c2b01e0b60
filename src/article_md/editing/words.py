"""Short lists of the words that pages use for their furniture, and what they make of a line.

Each list has Portuguese, Spanish, English, German, French and Italian, and some have more.
Entries are written as `plain_words` leaves them: in lower case, with no accents or punctuation.
"""

import re
import unicodedata

_ACCENTS = re.compile(r"[\u0300-\u036f]")
_WORD = re.compile(r"[^\W_]+")


def plain_words(text: str) -> str:
    """The words alone, in lower case and without accents, with one space between them."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    return " ".join(_WORD.findall(text.casefold()))


def _phrases(lines: str) -> frozenset[str]:
    return frozenset(plain_words(phrase) for phrase in re.split(r"[,\n]", lines)) - {""}


ADVERTISEMENT = _phrases("""
    publicidade, anúncio, pub, patrocinado, conteúdo patrocinado, espaço publicitário
    publicidad, anuncio, espacio publicitario, contenido patrocinado
    advertisement, advertisements, advertising, advert, ad, ads, sponsored, sponsored links
    skip advertisement, skip ad, ad feedback, hide ad, loading ad
    anzeige, anzeigen, werbung, publicité, annonce, pubblicità, advertentie, reklama, reklam
    annons, реклама, iklan, quảng cáo, 広告, スポンサーリンク, 广告, 廣告, 광고, إعلان, विज्ञापन
""")
CONTROLS = _phrases("""
    imprimir, copiar link, link copiado, ouvir notícia, ouça este conteúdo, carregando
    voltar ao topo, ir para o conteúdo, pular para o conteúdo, ampliar imagem, deixe um comentário
    copiar enlace, enlace copiado, escuchar noticia, cargando, volver arriba, ampliar imagen
    saltar al contenido, deja un comentario
    print, print this, print this article, print this page, copy link, link copied, loading
    listen to this article, back to top, skip to content, skip to main content, enlarge image
    enlarge this image, hide caption, show caption, toggle caption, leave a comment, like this
    like loading, click to enlarge
    drucken, artikel drucken, link kopieren, link kopiert, artikel anhören, nach oben
    zum inhalt springen, bild vergrößern, gefällt mir, wird geladen
    imprimer, copier le lien, lien copié, écouter l'article, chargement, haut de page
    stampa, copia link, ascolta l'articolo, caricamento, torna su, afdrukken, drukuj, 印刷, 打印
""")
# These only introduce links to other articles.
READ_MORE = _phrases("""
    leia também, leia mais, leia ainda, veja também, veja mais, saiba mais, confira também
    notícias relacionadas, matérias relacionadas, relacionadas, continue lendo, ler mais
    lee también, lea también, leer más, lee más, ver más, ver también, seguir leyendo
    te puede interesar, le puede interesar, también te puede interesar, más información
    read more, read also, also read, read next, see also, related, related articles
    related stories, related posts, continue reading, you may also like, recommended
    lesen sie auch, mehr zum thema, auch interessant, weiterlesen, ähnliche beiträge
    lire aussi, à lire aussi, à lire également, voir aussi, lire la suite, sur le même sujet
    leggi anche, leggi di più, continua a leggere, articoli correlati, lees ook, lees meer
    czytaj także, zobacz też, читайте также, baca juga, 関連記事, 相关阅读, 관련기사
""")
NETWORKS = _phrases("""
    facebook, twitter, x, whatsapp, telegram, linkedin, pinterest, reddit, tumblr, messenger
    email, mail, flipboard, pocket, xing, threads, bluesky, google, sms
""")
SHARE = _phrases("""
    compartilhe, compartilhar, partilhar, partilhe, compartir, comparte, compártelo, share
    sharing, shares, tweet, tweetar, teilen, twittern, partager, partagez, condividi, delen
    udostępnij, paylaş, поделиться, bagikan, シェア, ツイート, 分享, 공유, 공유하기
""")
# What may stand beside a word for sharing and leave it a mere prompt.
_SHARE_FILLERS = NETWORKS | _phrases("""
    isso, isto, este, esta, essa, esse, esto, no, na, nas, em, en, por, e, artigo, notícia
    matéria, conteúdo, artículo, nota, redes, sociais, sociales
    this, it, on, via, by, to, the, article, story, post, page, with, friends, click
    auf, per, mit, diesen, artikel, beitrag, sur, par, cet, l, su, questo, articolo
""")
BYLINE = _phrases("por, de, da, do, texto, autor, autora, escrito, by, written, von, par, di, door")
AND = _phrases("e, y, and, und, et, en")
PUBLISHED = _phrases("""
    publicado, publicada, postado, em, às, el, a, las, de, published, posted, on, at, date
    veröffentlicht, am, um, uhr, publié, le, pubblicato, il, alle, pm, h
""")
WEEKDAYS = _phrases("""
    segunda, terça, quarta, quinta, sexta, feira, sábado, domingo
    lunes, martes, miércoles, jueves, viernes
    monday, tuesday, wednesday, thursday, friday, saturday, sunday
    montag, dienstag, mittwoch, donnerstag, freitag, samstag, sonntag
    lundi, mardi, mercredi, jeudi, vendredi, samedi, dimanche
    lunedì, martedì, mercoledì, giovedì, venerdì, sabato, domenica
""")
MONTHS = (
    _phrases("janeiro, enero, january, januar, janvier, gennaio, jan, ene"),
    _phrases("fevereiro, febrero, february, februar, février, febbraio, fev, feb"),
    _phrases("março, marzo, march, märz, mars, mar"),
    _phrases("abril, april, avril, aprile, abr, apr"),
    _phrases("maio, mayo, may, mai, maggio"),
    _phrases("junho, junio, june, juni, juin, giugno, jun"),
    _phrases("julho, julio, july, juli, juillet, luglio, jul"),
    _phrases("agosto, august, août, ago, aug"),
    _phrases("setembro, septiembre, september, septembre, settembre, set, sep, sept"),
    _phrases("outubro, octubre, october, oktober, octobre, ottobre, out, oct, okt"),
    _phrases("novembro, noviembre, november, novembre, nov"),
    _phrases("dezembro, diciembre, december, dezember, décembre, dicembre, dez, dic, dec"),
)

_ADVERTISEMENT_WORDS = _phrases("publicidade, anúncio, publicidad, advertisement, ad, publicité")
_ADVERTISEMENT_WORDS |= _phrases("anzeige, werbung, pubblicità")
# "The text goes on after the advertisement", in its many wordings.
_GOES_ON = _phrases("""
    continua, continue, sigue, leyendo, lendo, após, depois, después, tras, debajo, abaixo
    a, o, da, do, de, del, la, el, esta, este, texto, matéria, notícia, artículo
    article, story, content, continues, reading, scroll, to, with, below, after, this, the
    weiter, geht, es, nach, der, artikel, suite, après, cette, dopo, l, articolo
""")
_CONTINUES_BELOW = re.compile(r"(?:article|story|content) continues(?: below)?")


def furniture(words: str) -> str | None:
    """What a line of these `plain_words` is, if nothing but an advertisement, share or control."""
    if words in ADVERTISEMENT or _CONTINUES_BELOW.fullmatch(words):
        return "advertisement"
    if words in CONTROLS:
        return "control"
    each = set(words.split())
    if each & _ADVERTISEMENT_WORDS and each - _ADVERTISEMENT_WORDS <= _GOES_ON:
        return "advertisement" if len(each) > 2 else None
    if each & SHARE and each - SHARE <= _SHARE_FILLERS:
        return "share"
    return "share" if len(each) > 2 and each <= NETWORKS else None
