"""MathML, as its TeX source in code or else as its text."""

from selectolax.lexbor import LexborNode

from article_md.model.text import one_line

# The tags that set each later part of an element below or above the line.
_SCRIPTS = {"msub": ("sub",), "msup": ("sup",), "msubsup": ("sub", "sup")}
_SCRIPTS |= {"munder": ("sub",), "munderover": ("sub", "sup")}
_TEX = 'annotation[encoding$="tex" i]'


def spell_formulas(body: LexborNode) -> None:
    # KaTeX writes each formula a second time, as styled pieces.
    for copy in reversed(body.css(".katex-mathml:has(> math) + .katex-html")):
        copy.decompose()
    inner: set[int] = set()
    for formula in body.css("math"):
        if formula.mem_id not in inner:
            inner.update(node.mem_id for node in formula.css("math"))
            _spell(formula)


def _spell(formula: LexborNode) -> None:
    annotation = formula.css_first(_TEX)
    tex = one_line(annotation.text() if annotation else formula.attrs.sget("alttext"))
    holder = _new_before(formula, "div" if formula.attrs.sget("display") == "block" else "span")
    holder.insert_child(formula, move=True)
    if tex:
        _new_before(formula, "code").insert_child(tex)
        formula.decompose(recursive=False)
        return
    formula.strip_tags(["annotation", "annotation-xml", "mphantom"])
    for node in formula.css("*"):
        _mark_structure(node)


def _mark_structure(node: LexborNode) -> None:
    """Spell out fractions and powers, or a half would read as 12, and so would one squared."""
    parts = list(node.iter())
    if node.tag in _SCRIPTS:
        for tag, part in zip(_SCRIPTS[node.tag], parts[1:], strict=False):
            _new_before(part, tag).insert_child(part, move=True)
    elif node.tag == "mfrac" and len(parts) == 2:
        parts[1].insert_before("/")
        for part in parts:
            if part.tag not in ("mi", "mn", "mtext"):
                _bracket(part)
    elif node.tag == "msqrt":
        node.insert_before("√")
        _bracket(node)
    elif node.tag == "mtd":
        node.insert_after(" ")


def _bracket(node: LexborNode) -> None:
    node.insert_before("(")
    node.insert_after(")")


def _new_before(node: LexborNode, tag: str) -> LexborNode:
    node.insert_before(node.parser.create_node(tag))
    return node.prev or node  # the parser inserts a copy, which is the one to fill
