"""A page as a browser saves it: its container, its address, and its links to local copies."""

import email
import plistlib
import re

from selectolax.lexbor import LexborHTMLParser

from article_md.extract.found import BadPageError, Page

# "Web page, complete" puts the pictures in NAME_files, which Firefox translates.
PARTS_FOLDER_ENDING = (
    r"(?:[_.]files|_file|_arquivos|_ficheiros|_archivos|_fitxers|_fichiers|-Dateien"
    r"|_bestanden|-filer|_tiedostot|_pliki|_soubory|_elemei|_dosyalar)"
)
_LOCAL_COPY = re.compile(
    rf'\s(?:src|srcset|href|poster|data)="(?:cid:|(?:\./)?[^"/:]+{PARTS_FOLDER_ENDING}/)[^"]*"'
)
# The comments that Chrome and Edge, and the SingleFile extension, leave at the top.
_SAVED_FROM = re.compile(
    r"<!--\s*(?:saved from url=\(\d+\)|Page saved with SingleFile\s+url: )(https?://\S+)"
)
_OWN_ADDRESS = (
    ('link[rel~="canonical" i]', "href"),
    ('meta[property="og:url"], meta[name="og:url"]', "content"),
    ('meta[property="twitter:url"], meta[name="twitter:url"]', "content"),
)
_MHTML = re.compile(rb"(?:From|MIME-Version|Snapshot-Content-Location):", re.IGNORECASE)


def out_of_container(page: Page) -> Page:
    """The main document of an MHTML file or of Safari's web archive. Any other page stays."""
    if page.data.startswith(b"bplist"):
        try:
            main = plistlib.loads(page.data)["WebMainResource"]
            data, url = main["WebResourceData"], main["WebResourceURL"]
        except (ValueError, LookupError, TypeError):
            raise BadPageError("It is a damaged web archive") from None
        charset = main.get("WebResourceTextEncodingName")
    elif _MHTML.match(page.data):
        message = email.message_from_bytes(page.data)
        main = next(
            (part for part in message.walk() if part.get_content_type() == "text/html"), None
        )
        if main is None or message.defects:
            raise BadPageError("It is an MHTML file that is cut short, or has no page in it")
        data, url = main.get_payload(decode=True), str(main.get("Content-Location", ""))
        charset = main.get_content_charset()
    else:
        return page
    content_type = f"text/html; charset={charset}" if charset else ""
    return page._replace(data=data, url=url if _is_web(url) else None, content_type=content_type)


def address_in(html: str) -> str | None:
    if saved_from := _SAVED_FROM.search(html[:4096]):
        return saved_from[1]
    tree = LexborHTMLParser(html)
    values = (node.attributes.get(name) for css, name in _OWN_ADDRESS for node in tree.css(css))
    return next((value.strip() for value in values if value and _is_web(value)), None)


def without_local_copies(html: str) -> str:
    """The page without its links to files saved beside it, which the site never had."""
    return _LOCAL_COPY.sub("", html)


def _is_web(address: str) -> bool:
    return address.strip().lower().startswith(("http://", "https://"))
