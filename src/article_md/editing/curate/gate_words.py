"""The words of a paywall's notice by meaning, since each site puts them together in its own way."""

import re

from article_md.editing.folding import phrase_set


def _stems(lines: str) -> re.Pattern[str]:
    """Four Latin letters or fewer are a word, and more start one. Other scripts stand anywhere."""
    stems = sorted(phrase_set(lines))
    latin = "|".join(stem if len(stem) > 4 else rf"{stem}\b" for stem in stems if stem.isascii())
    return re.compile("|".join([f" (?:{latin})", *(one for one in stems if not one.isascii())]))


SUBSCRIBING = _stems("""
    subscri, suscri, assine, assinante, assinatura, abonn, abonea, abone, abbona, abo, prenumer
    pretplat, předplat, előfizet, tilaaj, tilaus, berlanggan, подписк, подписч, передплат, συνδρομ
    log in, login, sign in, logga in, logg inn, inloggen, einlogg, zaloguj, přihlá, kirjaudu, giriş
    inicia sesi, inicie ses, connectez, войдите, συνδεθ, đăng nhập, paywall, 会員, 有料, ログイン
    購読, 订阅, 訂閱, 会员, 會員, 登录, 登入, 付费, 付費, 구독, 유료, 로그인, مشترك, اشترك, מנוי
    लॉगिन, सब्सक्राइब, สมาชิก
""")
ACCESS = _stems("""
    access, acceso, acesso, accès, accedi, zugang, zugriff, toegang, adgang, tilgang, dostęp, доступ
    regist, cadastr, anmeld, регистр, account, conta, cuenta, compte, konto, member, membre, socio
    üyeler, hội viên, 회원, الدخول, premium, plus, paying, paid, zahlend, unlock, freischalt, débloq
    desbloq, sblocca, free, gratu, gratis, kostenlos, trial, month, mês, mois, monat, mese, week
    available, disponi, verfügbar, beschikbaar, dostup, users, usuario, clients, telli, ücretsiz
""")
THE_REST = _stems("""
    continue, continua, keep reading, rest, remain, full, finish, only, exclusi, reserv, riserv
    limit, seguir, resto, complet, íntegra, solo, apenas, suite, reste, poursuiv, weiterles
    vollständig, ganzen, nur, exklus, verder, alleen, vidare, videre, hele, hela, bare, kun, vain
    jatka, dalej, dalsz, całoś, tylko, pozosta, pokrač, folytat, csak, samo, далее, дальше, далі
    дочит, полн, продолж, только, лише, συνέχ, μόνο, devam, özel, lengkap, lanjut, tiếp, 続き, 残り
    限定, 全文, 剩余, 继续, 繼續, 전용, 전체, 계속, فقط, متابعة, בלבד, המשך, पूरी, आगे, ต่อ
""")
READING = _stems("""
    read, reading, ler, leia, lendo, leitura, leer, leyendo, lire, lecture, lesen, weiterles, leggi
    legge, lezen, lees, läs, läsa, læse, lese, lukem, czyta, číst, olvas, citi, чита, чтен, διαβά
    ανάγνωσ, okuma, baca, membaca, đọc, 読, 阅读, 閱讀, 읽, قراءة, קרוא, पढ़, อ่าน
""")
ARTICLE = _stems("""
    articl, artícul, artigo, articol, artik, artyku, článk, cikk, story, report, post, content
    conteúdo, contenido, contenu, matéria, nota, noticia, inhalt, beitrag, text, texto, tekst, saken
    juttu, стать, статт, материал, матеріал, текст, άρθρο, içerik, haberin, bài viết, nội dung, 記事
    本文, 内容, 文章, 기사, محتوى, مقال, כתבה, खबर
""")
PAGE = _stems("""
    page, pages, pagina, seite, strona, stran, sida, side, sivu, oldal, sayfa, halaman, trang
    страниц, сторінк, σελίδ, ページ, 页, 頁, 페이지, صفحة
""")
