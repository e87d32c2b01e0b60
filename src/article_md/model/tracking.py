"""Query parameters that only say how a reader came to a page."""

import re

_TRACKING = re.compile(
    r"(?i)(?:utm_\w+|mc_[ce]id|(?:fb|g|d|tw|tt|y)clid|[gw]braid|igshid|mkt_tok|_ga|_gl|_hs\w+"
    r"|msclkid|srsltid|gad_source|mtm_\w+|pk_(?:campaign|medium|source)|ref_src|[in]cid"
    r"|at_(?:medium|campaign)|xtor|ocid|cmpid|smid|wt[._](?:mc|zmc)\w*)(?:=|$)"
)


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
