"""What an address says of its page: the site, the slug, the date and the article's number."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import pairwise
from urllib.parse import unquote

from article_md.model.addresses import address_key

_KEY = re.compile(r"([^/?#]*)([^?#]*)\??([^#]*)(?:#[!/]*([^?]*)\??(.*))?", re.DOTALL)
# The label goes only if a name is left: `mobile.co.uk` is a site of its own.
_COPY_LABEL = re.compile(
    r"(?<![^.])(?:m|mobile?|amp|ww[w\d]\d?)\.(?=.+\.)(?!(?:com?|org|net|gov|edu|ac)\.\w\w$)"
)
_COPY_SEGMENT = re.compile(r"/(?:amp(?:html|\.html)?|m|mobile|print|imprimir)(?![^/])|[._-]amp\b")
_COPY_PARAMETER = re.compile(r"(?:_?amp|mobile|m)(?:=(?:[01]|[a-z]*))?|\w+=amp")
_FILE_NAME = re.compile(r"(?:/(?:index|default|home))?\.(?:[sx]?html?|ghtml|php|aspx?|jsp|cfm)$")
# Each of their subdomains is another publisher.
_PLATFORM = re.compile(
    r"(?:blogspot|wordpress|substack|medium|tumblr|livejournal|wixsite|beehiiv)\.com"
    r"|(?:github|ghost)\.io|(?:com?|org|net|gov|edu|ac)\.\w\w|[^.]+"
)

_DAY = re.compile(r"(?<!\d)((?:19|20)\d\d)([/_-]?)(0[1-9]|1[0-2])\2(0[1-9]|[12]\d|3[01])(?!\d)")
_YEAR_OR_MONTH = re.compile(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])?")
_ARTICLE = r"(?:art(?:icle|igo|iculo|ikel|icolo|ykul)?|story|not[ai](?:cia)?|materia|post|node)"
_ID_PARAMETER = re.compile(
    rf"p|[an]?id|slug|(?:id_?)?{_ARTICLE}|(?:{_ARTICLE}|news|doc|content)_?id"
)
_GROUP = (
    r"(?:tags?|topics?|temas?|themen|cat|[ck]ategor\w+|sections?|secao|seccion|editorias?"
    r"|rubri\w+|dossiers?|authors?|autor(?:es)?|page|pagina|search|busca|issues?|edicao)"
)
# What follows such a word names a group of articles, so it is no article's slug or number.
_GROUP_IN_PATH = re.compile(rf"/{_GROUP}(?:/[^/]*|[_-]?\d+|$)(?=/|$)")
_GROUP_PARAMETER = re.compile(rf"(?:{_GROUP}|item|menu|site|lang)_?(?:id)?")
_NUMBER = re.compile(
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"|\b(?=[a-f]*\d)(?=\d*[a-f]+\d+[a-f])[0-9a-f]{8,}\b"
    r"|\d{5,}"
    rf"|\b{_ARTICLE}[/_-]?(?P<labelled>\d{{1,4}})\b"
    r"|-[^\W\d]+-(?P<final>\d{4})$"
)

_MARK = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f'’]")
_PLAIN_LETTERS = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ı": "i", "æ": "a", "œ": "o"})
_SPELLED_UMLAUT = re.compile("(?<=[aou])e")
# Thai, Lao, Burmese, Khmer, Japanese and Chinese.
_UNSPACED = re.compile("([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]+)")


@dataclass(frozen=True)
class Page:
    """An address in lower case, without what marks an AMP or mobile copy.

    A fragment that routes continues the path.
    """

    site: str
    path: str
    parameters: dict[str, str]

    @classmethod
    def at(cls, address: str) -> "Page":
        parts = _KEY.split(address_key(address).lower(), maxsplit=1)[1:6]
        site, path, query, route, route_query = (part or "" for part in parts)
        path = _FILE_NAME.sub("", _COPY_SEGMENT.sub("", path)).rstrip("/")
        written = filter(None, f"{query}&{route_query}".split("&"))
        pairs = (one.partition("=") for one in written if not _COPY_PARAMETER.fullmatch(one))
        parameters = {name: value for name, _, value in pairs}
        return cls(_COPY_LABEL.sub("", site), f"{path}/{route}".rstrip("/"), parameters)

    def is_on_site_of(self, other: "Page") -> bool:
        shorter, longer = sorted((self.site, other.site), key=len)
        is_below = longer.endswith(f".{shorter}") and not _PLATFORM.fullmatch(shorter)
        return shorter == longer or is_below

    @property
    def ids(self) -> dict[str, str]:
        """The parameters whose names say that they select an article."""
        parameters = self.parameters.items()
        return {
            name: value for name, value in parameters if value and _ID_PARAMETER.fullmatch(name)
        }

    @property
    def slug(self) -> set[str]:
        """The words of the wordiest segment or id, and of the last if several tie."""
        names = [*self._own_path.split("/"), *self.ids.values(), self.parameters.get("title", "")]
        return max(map(words, reversed(names)), key=len)

    @property
    def last_words(self) -> set[str]:
        return words(self.path.rpartition("/")[2])

    @property
    def day(self) -> tuple[str, ...] | None:
        match = _DAY.search(self.path)
        return match.group(1, 3, 4) if match else None

    @property
    def number(self) -> str | None:
        """The article's number. A date is none, and nor is a section's or a menu item's number."""
        if not self._own_path and self.path:
            return None
        for value in self.ids.values():
            if any(map(str.isdigit, value)):
                return value.partition(":")[0]  # Joomla adds the slug
        matches = _NUMBER.finditer(_DAY.sub("/", self._own_path))
        found = [match["labelled"] or match["final"] or match[0] for match in matches]
        found = found or [
            value
            for name, value in self.parameters.items()
            if len(value) > 3 and value.isdigit() and not _GROUP_PARAMETER.fullmatch(name)
        ]
        numbers = [one for one in found if not (_YEAR_OR_MONTH.fullmatch(one) or _DAY.match(one))]
        return numbers[-1] if numbers else None

    @property
    def _own_path(self) -> str:
        """What follows the name of the last group: nothing, on a tag's or a section's page."""
        return _GROUP_IN_PATH.split(self.path)[-1]


def words(text: str) -> set[str]:
    """Its words of three letters or more, as a slug and a headline would both spell them.

    In a script without spaces, each pair of neighbouring characters counts as a word.
    """
    plain = _MARK.sub("", unicodedata.normalize("NFKD", unquote(text).casefold()))
    plain = _SPELLED_UMLAUT.sub("", plain.translate(_PLAIN_LETTERS))
    # `\w` would split a word at each vowel sign of an Indian script.
    letters = "".join(one if unicodedata.category(one)[0] in "LM" else " " for one in plain)
    pieces = _UNSPACED.split(letters)
    spaced = {word for word in " ".join(pieces[::2]).split() if len(word) > 2}
    return spaced | {first + second for run in pieces[1::2] for first, second in pairwise(run)}
