"""Redirectors, web archives and AMP caches, whose addresses stand for a publisher's."""

import re
from base64 import urlsafe_b64decode
from functools import lru_cache
from urllib.parse import unquote

_DEEPEST = 5
_ADDRESS = re.compile(r"https?://([a-z0-9.-]+?)\.?(?::\d*)?([/?].*)", re.IGNORECASE | re.DOTALL)
# Archives may leave out the scheme, or one of its slashes.
_TARGET = re.compile(
    r"(?:(https?):/{1,2})?((?:[\w-]+\.)+[^\W\d_][\w-]+\.?(?::\d*)?(?:[/?#].*)?)",
    re.IGNORECASE | re.DOTALL,
)
_ESCAPED_SCHEME = re.compile(r"https?(?::|%3A)%2F", re.IGNORECASE)

_GOOGLE = r"google\.(?:com?\.[a-z]{2}|com|cat|[a-z]{2})"
# Each pattern is for a host and all that follows it. Any subdomain will do.
_IN_PATH = (
    r"archive\.org/web/(?:[\d*]+(?:[a-z]{2}_)?/)?",
    r"(?:archive-it\.org|arquivo\.pt|webarchive\.(?:org\.uk|loc\.gov|nla\.gov\.au"
    r"|nationalarchives\.gov\.uk))/(?:[\w-]+/){0,3}\d{8,14}(?:[a-z]{2}_)?/",
    r"archive\.(?:today|ph|is|li|vn|fo|md)/(?:(?:\d[\d.-]+|newest|oldest|latest|o/\w+)/)?",
    r"(?:href\.li|anonym\.to)/\?",
    r"12ft\.io/",
    r"redir\.folha\.com\.br/redir/[^*]*\*",
)
_AMP_CACHES = (
    r"(?:cdn\.ampproject\.org|bing-amp\.com|ampproject\.net)/(?:[cv]|wp)/",
    rf"{_GOOGLE}/amp/",
)
_IN_QUERY = (
    rf"{_GOOGLE}/(?:news/)?url",
    r"(?:facebook|messenger)\.com/(?:l\.php|flx/warn/?)",
    r"l\.(?:instagram\.com|threads\.(?:net|com)|wl\.co)/l?",
    r"out\.reddit\.com/[^?]*",
    r"(?:youtube\.com|t\.umblr\.com|getpocket\.com|go\.bsky\.app)/redirect/?",
    r"linkedin\.com/(?:redir/[\w-]+|safety/go)/?",
    r"vk\.(?:com|ru)/away(?:\.php)?",
    r"duckduckgo\.com/l/?",
    r"bing\.com/news/apiclick\.aspx",
    r"(?:safelinks\.protection\.outlook\.com|go\.skimresources\.com|go\.redirectingat\.com)/?",
    r"slack-redir\.net/link",
    r"medium\.com/r/?",
    r"disq\.us/url",
    r"steamcommunity\.com/linkfilter/?",
)
_WRAPPER = re.compile(
    r"(?:[a-z0-9-]+\.){0,4}(?:"
    rf"(?:{'|'.join(_IN_PATH)})(?P<path>.+)"
    rf"|(?:{'|'.join(_AMP_CACHES)})(?P<amp>.+)"
    rf"|(?:{'|'.join(_IN_QUERY)})\?(?:[^#]*?&)??(?:url|q|u|z|to|uddg)=(?P<query>(?i:http)[^&#]+).*"
    r"|search\.yahoo\.com/.*?/RU=(?P<yahoo>[^/]+).*"
    r"|webcache\.googleusercontent\.com/search\?(?:[^#]*?&)??q=cache(?::|%3A)"
    r"(?:[\w-]{12}(?::|%3A))?(?P<cache>[^&#+]+).*"
    rf"|news\.{_GOOGLE}/(?:[\w/]+/)?(?:articles|read)/(?P<news>[\w-]+).*"
    r")",
    re.DOTALL,
)
_CACHE_PARAMETER = re.compile(r"(?:amp_(?:js_v|gsa|r|tf|ct|lite)|usqp|aoh|ampshare)=")
# In protobuf: a number in field 1, then the tag and the length of field 4.
_NEWS_HEADER = re.compile(rb'\x08[\x00-\x7f]"([\x80-\xff]?)([\x00-\x7f])(?=http)')

_FORWARDING_HOST = re.compile(
    r"(?:[a-z0-9-]+\.){0,4}"
    rf"(?:(?:news|feedproxy|consent)\.{_GOOGLE}|(?:share|search)\.(?:google|app)"
    r"|feeds\d?\.feedburner\.com|feedsportal\.com|apple\.news|flip\.it|t\.co|bit\.ly|bitly\.com"
    r"|j\.mp|goo\.gl|ow\.ly|buff\.ly|tinyurl\.com|is\.gd|dlvr\.it|ift\.tt|trib\.al|lnkd\.in"
    r"|fb\.me|wp\.me|cutt\.ly|rebrand\.ly|t\.ly|rb\.gy|tiny\.cc|shorturl\.at|zpr\.io"
    r"|archive\.(?:today|ph|is|li|vn|fo|md)|perma\.cc)"
)


@lru_cache(maxsize=8)  # most of an article's fields give the same address
def unwrapped(address: str) -> str:
    """The publisher's address that this one spells, or else this one."""
    for _ in range(_DEEPEST):
        target = _TARGET.fullmatch(_wrapped_text(address))
        if not target:
            break
        address = f"{target[1] or 'https'}://{target[2]}"
    return address


def is_forwarding_host(host: str) -> bool:
    """Whether the host is known to publish nothing, and only to lead to others' pages."""
    return _FORWARDING_HOST.fullmatch(host.removesuffix(".")) is not None


def _wrapped_text(address: str) -> str:
    parts = _ADDRESS.fullmatch(address)
    wrapper = parts and _WRAPPER.fullmatch(parts[1].lower() + parts[2])
    if not wrapper or not wrapper.lastgroup:
        return ""
    kind, text = wrapper.lastgroup, wrapper[wrapper.lastgroup]
    if kind == "news":
        return _in_google_news(text)
    if kind == "amp":
        return _in_amp_cache(text)
    # A target that is written plainly keeps its own escapes.
    if kind == "path" and not _ESCAPED_SCHEME.match(text):
        return text
    return unquote(text)


def _in_amp_cache(text: str) -> str:
    page, _, query = text.partition("#")[0].partition("?")
    page = f"https://{page[2:]}" if page.startswith("s/") else f"http://{page}"
    own = "&".join(one for one in query.split("&") if not _CACHE_PARAMETER.match(one))
    return f"{page}?{own}" if own else page


def _in_google_news(token: str) -> str:
    """Older tokens hold the address. Newer ones hold only a key that Google can look up."""
    try:
        message = urlsafe_b64decode(token + "==")
        header = _NEWS_HEADER.match(message)
        if not header:
            return ""
        low, high = header.groups()
        length = (high[0] << 7 | low[0] & 0x7F) if low else high[0]
        target = message[header.end() : header.end() + length]
        return target.decode() if len(target) == length else ""
    except ValueError:
        return ""
