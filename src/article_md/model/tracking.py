"""The parts of an address that say how a reader came to a page, and not which page it is."""

import re

_TRACKING = re.compile(
    r"(?i)(?:utm_\w+|mc_[ce]id|(?:fb|g|d|tw|tt|y)clid|[gw]braid|igshid|mkt_tok|_ga|_gl|_hs\w+"
    r"|msclkid|srsltid|gad_source|mtm_\w+|pk_(?:campaign|medium|source)|ref_src|[in]cid"
    r"|at_(?:medium|campaign)|xtor|ocid|cmpid|smid|wt[._](?:mc|zmc)\w*"
    r"|ns_(?:campaign|mchannel|source|linkname|fee))(?:=|$)"
)

# The rest serve only to compare addresses. A link keeps them, as it may need them to work.
_CAMPAIGN = re.compile(
    r"(?i)(?:at_(?:custom\d|link_\w+|ptr_\w+|campaign_type|format|bbc_team|creation|variant)"
    r"|pk_(?:kwd|keyword|content|cid)|(?:itm|hsa|piwik|matomo|oly|vero|guce)_\w+|guccounter"
    r"|fb_(?:action_\w+|source|ref)|__twitter_impression|mibextid|igsh|gclsrc|gad_campaignid"
    r"|s_kwcid|ef_id|li_fat_id|_openstat|ysclid|ito|intcmp|smtyp|xtref|wt[._]\w+|sc_cid"
    r"|ref_url|echobox)(?:=|$)"
    # These names may also select a page, so the value must be a channel's.
    r"|(?:ref|referrer|src|source|from|via|cmp|share|feed)="
    r"(?:rss|feed|twitter|facebook|whatsapp|telegram|linkedin|newsletter|e?mail|social|share)"
    r"(?![a-z])"
)
_SESSION = re.compile(
    r"(?i)(?:(?:j|php|asp)sess(?:ion)?id\w*|asp\.net_sessionid|cfid|cftoken|oscsid|zenid)="
    r"|sess(?:ion)?[_-]?id=(?!\d{0,9}$)"  # a small number may be that of a parliament's session
)
# A `sid` is a story's id as often as a session's.
_LONG_SID = re.compile(r"(?i)sid=(?=\d*[a-z])[0-9a-z]{26,}$")
_NAMES_A_PAGE = re.compile(r"\d{4}|=\d|-\w+-")
_SESSION_IN_PATH = re.compile(
    r"(?i);(?:jsessionid|phpsessid|sess(?:ion)?_?id)=[^/;]*|;sid=[\w.-]{16,}"
    r"|/\((?:[a-z]\([\w-]+\))*s\(\w{24}\)(?:[a-z]\([\w-]+\))*\)(?=/)"  # ASP.NET's
)
# `print=4711` is left, since that is the article's number.
_PRINT_VIEW = re.compile(
    r"(?i)(?:(?:is_?)?print(?:able|er|[_-]?(?:view|page|version|mode)|(?:er)?[_-]?friendly)?"
    r"|imprimir|imprimer|drucken|druck|stampa)(?:=(?:[01y]|true|false|yes|on|sim?|print|pdf)?)?$"
    r"|(?:view|output(?:type)?|format|mode|layout|template|tmpl|display|action|page(?:wanted)?"
    r"|service|type|version)=print(?:able|er|view)?$"
)
_WITH_JOOMLA_PRINT_VIEW = ("tmpl=component", "layout=default", "page=")


def without_tracking(address: str) -> str:
    if "?" not in address:
        return address
    rest, hash_mark, fragment = address.partition("#")
    page, _, query = rest.partition("?")
    parameters = query.split("&")
    kept = [parameter for parameter in parameters if not _TRACKING.match(parameter)]
    if kept == parameters:
        return address
    return f"{page}{'?' if kept else ''}{'&'.join(kept)}{hash_mark}{fragment}"


def without_incidentals(address: str) -> str:
    """The same page's address without tracking, feed markers, session ids and a print view."""
    rest, _, fragment = address.partition("#")
    path, _, query = rest.partition("?")
    path = page_path(path)
    anchor = f"#{fragment}" if fragment and not _is_incidental(fragment) else ""
    return path + page_query(query, path) + anchor


def page_path(path: str) -> str:
    """The path without a session id."""
    return _SESSION_IN_PATH.sub("", path) if ";" in path or "(" in path else path


def page_query(query: str, path: str) -> str:
    """What is left of a query without tracking, session ids and a print view, with its `?`."""
    if not query:
        return ""
    parameters = query.split("&")
    kept = [parameter for parameter in parameters if not _is_incidental(parameter)]
    if any(map(_PRINT_VIEW.match, parameters)):
        kept = [parameter for parameter in kept if parameter not in _WITH_JOOMLA_PRINT_VIEW]
    others = [parameter for parameter in kept if not _LONG_SID.match(parameter)]
    if others != kept and _NAMES_A_PAGE.search("&".join([path, *others])):
        kept = others
    return f"?{'&'.join(kept)}".rstrip("?&")


def _is_incidental(parameter: str) -> bool:
    parameter = parameter.removeprefix("amp;")  # left by a feed that escaped `&` twice
    return any(kind.match(parameter) for kind in (_TRACKING, _CAMPAIGN, _SESSION, _PRINT_VIEW))
