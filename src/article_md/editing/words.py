"""Short lists of the words that pages use for their furniture, and what they make of a line.

Each list has Portuguese, Spanish, English, German, French and Italian, and some have more.
"""

import re

from article_md.editing.folding import phrase_set

ADVERTISEMENT = phrase_set("""
    publicidade, anúncio, pub, patrocinado, conteúdo patrocinado, espaço publicitário
    publicidad, anuncio, espacio publicitario, contenido patrocinado
    advertisement, advertisements, advertising, advert, ad, ads, sponsored, sponsored links
    skip advertisement, skip ad, ad feedback, hide ad, loading ad
    anzeige, anzeigen, werbung, publicité, annonce, pubblicità, advertentie, reklama, reklam
    annons, реклама, iklan, quảng cáo, 広告, スポンサーリンク, 广告, 廣告, 광고, إعلان, विज्ञापन
""")
CONTROLS = phrase_set("""
    imprimir, copiar link, link copiado, ouvir notícia, ouça este conteúdo, carregando
    voltar ao topo, ir para o conteúdo, pular para o conteúdo, ampliar imagem, deixe um comentário
    copiar enlace, enlace copiado, escuchar noticia, cargando, volver arriba, ampliar imagen
    saltar al contenido, deja un comentario
    print, print this, print this article, print this page, copy link, link copied, loading
    listen to this article, back to top, skip to content, skip to main content, enlarge image
    enlarge this image, hide caption, show caption, toggle caption, leave a comment, like this
    like loading, click to enlarge, table of contents, in this article, on this page
    view full screen, full screen, fullscreen, previous next, next page, previous page
    ver em tela cheia, tela cheia, anterior próxima, anterior próximo, próxima página
    ver en pantalla completa, pantalla completa, anterior siguiente, página siguiente
    vollbild, zurück weiter, nächste seite, inhaltsverzeichnis, plein écran, page suivante
    précédent suivant, schermo intero, this slideshow requires javascript
    drucken, artikel drucken, link kopieren, link kopiert, artikel anhören, nach oben
    zum inhalt springen, bild vergrößern, gefällt mir, wird geladen
    imprimer, copier le lien, lien copié, écouter l'article, chargement, haut de page
    stampa, copia link, ascolta l'articolo, caricamento, torna su, afdrukken, drukuj, 印刷, 打印
""")
# These only introduce links to other articles.
READ_MORE = phrase_set("""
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
NETWORKS = phrase_set("""
    facebook, twitter, x, whatsapp, telegram, linkedin, pinterest, reddit, tumblr, messenger
    email, mail, flipboard, pocket, xing, threads, bluesky, google, sms
""")
SHARE = phrase_set("""
    compartilhe, compartilhar, partilhar, partilhe, compartir, comparte, compártelo, share
    sharing, shares, tweet, tweetar, teilen, twittern, partager, partagez, condividi, delen
    udostępnij, paylaş, поделиться, bagikan, シェア, ツイート, 分享, 공유, 공유하기
""")
# What may stand beside a word for sharing and leave it a mere prompt.
_SHARE_FILLERS = NETWORKS | phrase_set("""
    isso, isto, este, esta, essa, esse, esto, no, na, nas, em, en, por, e, artigo, notícia
    matéria, conteúdo, artículo, nota, redes, sociais, sociales
    this, it, on, via, by, to, the, article, story, post, page, with, friends, click
    auf, per, mit, diesen, artikel, beitrag, sur, par, cet, l, su, questo, articolo
""")
BYLINE = phrase_set(
    "por, de, da, do, texto, autor, autora, escrito, by, written, von, par, di, door"
)
AND = phrase_set("e, y, and, und, et, en")
PUBLISHED = phrase_set("""
    publicado, publicada, postado, em, às, el, a, las, de, published, posted, on, at, date
    veröffentlicht, am, um, uhr, publié, le, pubblicato, il, alle, pm, h
""")
WEEKDAYS = phrase_set("""
    segunda, terça, quarta, quinta, sexta, feira, sábado, domingo
    lunes, martes, miércoles, jueves, viernes
    monday, tuesday, wednesday, thursday, friday, saturday, sunday
    montag, dienstag, mittwoch, donnerstag, freitag, samstag, sonntag
    lundi, mardi, mercredi, jeudi, vendredi, samedi, dimanche
    lunedì, martedì, mercoledì, giovedì, venerdì, sabato, domenica
""")

_ADVERTISEMENT_WORDS = phrase_set("publicidade, anúncio, publicidad, advertisement, ad, publicité")
_ADVERTISEMENT_WORDS |= phrase_set("anzeige, werbung, pubblicità")
# "The text goes on after the advertisement", in its many wordings.
_GOES_ON = phrase_set("""
    continua, continue, sigue, leyendo, lendo, após, depois, después, tras, debajo, abaixo
    a, o, da, do, de, del, la, el, esta, este, texto, matéria, notícia, artículo
    article, story, content, continues, reading, scroll, to, with, below, after, this, the
    weiter, geht, es, nach, der, artikel, suite, après, cette, dopo, l, articolo
""")
_READING_TIME = re.compile(
    r"(?:(?:estimated )?read(?:ing)? time|tempo (?:estimado )?d[ei] (?:leitura|lettura)"
    r"|(?:tiempo|temps) de lectur[ae]|lese(?:zeit|dauer)|leestijd|czas czytania) \d+ ?(?:min\w*)?"
    r"|\d+ min\w* (?:read|lesezeit|d[ei] (?:leitura|lectur[ae]|lettura))"
)
_CONTINUES_BELOW = re.compile(r"(?:article|story|content) continues(?: below)?")


def furniture(words: list[str]) -> str | None:
    """What a line of these words is, if nothing but an advertisement, share or control."""
    line = " ".join(words)
    phrase = line.rstrip("0123456789 ")  # a count may follow, but "AD 79" is a year
    if (
        phrase in ADVERTISEMENT and (len(phrase) > 3 or phrase == line)
    ) or _CONTINUES_BELOW.fullmatch(phrase):
        return "advertisement"
    if phrase in CONTROLS or _READING_TIME.fullmatch(line):
        return "control"
    each = set(phrase.split())
    if each & _ADVERTISEMENT_WORDS and each - _ADVERTISEMENT_WORDS <= _GOES_ON:
        return "advertisement" if len(each) > 2 else None
    if each & SHARE and each - SHARE <= _SHARE_FILLERS:
        return "share"
    return "share" if len(each) > 2 and each <= NETWORKS else None
