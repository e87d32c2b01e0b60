"""Why a block is dropped or added, in the words that `convert --explain` shows."""

from enum import StrEnum


class Drop(StrEnum):
    CONTROL = "a button or an advertisement's label"
    POINTER = "it introduces other articles"
    LINKS = "it is only links to other pages"
    NOTICE = "a notice or an appeal to the reader"
    MARKED = "the page marks it as something beside the article"
    BOX = "part of a box of teasers or notices"
    CLOSER = "it opens the comments, tags or author's box"
    BEFORE = "it comes before the article starts"
    AFTER = "it comes after the article ends"
    SIGNATURE = "a closing note about the author"
    UNCONFIRMED = "no other extraction has it"
    REPEAT = "a repeat"
    PULL_QUOTE = "a pull quote, which repeats the text"
    ICON = "an icon, logo or portrait"
    THUMBNAIL = "the picture of a teaser"
    BANNER = "a banner after the article"
    CAPTION = "a caption whose picture is not there"
    HEADING = "a heading with nothing under it"
    RULE = "a rule that parts nothing"


class Add(StrEnum):
    CONFIRMED = "both other extractions have it"
    CONTINUES = "it belongs to the text around it"
    PICTURE = "a picture among the article's text"
    CAPTION = "the caption of a picture"
