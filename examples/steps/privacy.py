"""A step that hides phone numbers: article-md run --step examples/steps/privacy.py:hide_phones"""

import re

from article_md import Draft

_HIDDEN = "(number hidden)"
# A country's or an area's code comes first, which tells a number from a date, a sum or a score.
_PHONE = re.compile(r"(?<![\w/=+])(?:\+\d{1,3}|\(\d{2,4}\))(?:[ \xa0.-]?\(?\d\)?){7,12}(?!\d)")
_PHONE_LINK = re.compile(r"\[[^\[\]]*\]\(<?tel:[^)]*\)")


def hide_phones(draft: Draft) -> None:
    draft.body = _PHONE.sub(_HIDDEN, _PHONE_LINK.sub(_HIDDEN, draft.body))
    draft.metadata.title = _PHONE.sub(_HIDDEN, draft.metadata.title)
    if draft.metadata.subtitle:
        draft.metadata.subtitle = _PHONE.sub(_HIDDEN, draft.metadata.subtitle)
