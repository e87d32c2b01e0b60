"""Why a block is dropped or added, in the words that `convert --explain` shows."""

from enum import StrEnum


class Reason(StrEnum):
    CONTROL = "a button or an advertisement's label"
    POINTER = "it introduces other articles"
    TEASER = "part of a teaser or of a notice"
    LINKS = "it is only links to other pages"
    APPEAL = "a notice or an appeal to the reader"
    HEADER = "a headline, standfirst, byline or date, which the header gives"
    FEED_FOOTER = "a feed's footer, which repeats the headline"
    COMMENTS = "it opens the comments, tags or author's box"
    NEXT_STORY = "the headline of another story"
    PAST_END = "it follows the comments or another story's headline"
    PAGER = "the page numbers of a story in several pages"
    GAPS = "it lacks the words of its links, which another extraction has"
    REPEAT = "a repeat"
    SIGN_OFF = "a closing line of rights, addresses or the author's name"
    BIOGRAPHY = "the author's biography"
    PULL_QUOTE = "a pull quote, which repeats the text"
    # The fitted model's verdicts.
    BEFORE = "it comes before the article starts, and not every extraction has it"
    AFTER = "it comes after the article ends, and not every extraction has it"
    ASIDE = "it interrupts the text, and not every extraction has it"
    # What stands or falls with its neighbours.
    ICON = "an icon, logo or portrait"
    STRAY_PICTURE = "a picture of something that was dropped"
    CAPTION = "a caption whose picture is not there"
    HEADING = "a heading with nothing of the article under it"
    RULE = "a rule or a mark that parts nothing"
    # Why a block was never a candidate.
    TIDIED = "tidying removed or changed it"
    UNCONFIRMED = "the other extractions lack it"
    # Why a block is added.
    CONFIRMED = "both other extractions have it"
    CONTINUES = "it belongs to the text around it"
    PICTURE = "a picture among the article's text, or its caption"


# Repeats are left to a rule, which can ask the other extractions.
TIDY_REASONS: dict[str | None, Reason] = {
    "tidy_title_heading": Reason.HEADER,
    "tidy_byline": Reason.HEADER,
    "tidy_related_link": Reason.LINKS,
    "tidy_label": Reason.CONTROL,
}
