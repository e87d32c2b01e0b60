"""The kinds of HTML element that more than one pass tells apart."""

HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
TABLE_PARTS = frozenset(("caption", "table", "tbody", "td", "tfoot", "th", "thead", "tr"))
BLOCKS = {
    *("address", "article", "aside", "blockquote", "center", "details", "dialog", "dir", "div"),
    *("dl", "fieldset", "figcaption", "figure", "footer", "header", "hgroup", "main", "menu"),
    *("nav", "ol", "pre", "search", "section", "summary", "ul"),
    *("dd", "dt", "form", "hr", "legend", "li", "p"),
    *TABLE_PARTS,
    *HEADINGS,
}
# An HTML5 parser opens these again in every later block, until their end tag comes.
FORMATTING = {
    *("a", "b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong"),
    *("tt", "u"),
}
