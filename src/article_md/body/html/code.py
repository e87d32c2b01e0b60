"""Code blocks: those that only a style marks as such, and the language of each."""

import re

from selectolax.lexbor import LexborNode

CODE_TAGS = ("code", "kbd", "samp", "tt")
_KEEPS_LINES = re.compile(r"white-space\s*:\s*(?:pre|break-spaces)", re.IGNORECASE)
_NAME = r"([\w+#-]{1,40})(?![\w+#-])"
_LANGUAGE_ATTRIBUTES = ("data-language", "data-lang", "data-code-language")
_LANGUAGE = re.compile(rf"\s*{_NAME}")
_LANGUAGE_CLASS = re.compile(rf"\blang(?:uage)?-{_NAME}")
# As GitHub, SyntaxHighlighter, Pandoc, MediaWiki and Sphinx write it.
_HIGHLIGHTER_CLASS = re.compile(
    r"(?:\bhighlight-(?:source|text)-|\bbrush:\s*|\bsourceCode\s+(?:numberSource\s+)?|\blang:"
    rf"|(?<![\w-])highlight-(?=[\w+#-]{{1,40}} notranslate)"
    rf"|(?<![\w-])highlight highlight-(?!source-|text-)){_NAME}"
)
_CODE_WRAPPER = re.compile(r"highlight|code|syntax", re.IGNORECASE)
_WRAPPER_LEVELS = 3


def wrap_styled_code(body: LexborNode) -> None:
    """Put a `pre` around code of several lines whose style, or its parent's, keeps them."""
    seen: set[int] = set()
    for holder in body.css('pre, [style*="white-space" i]'):
        if holder.mem_id in seen:
            continue
        if holder.tag != "pre" and not _KEEPS_LINES.search(holder.attrs.sget("style")):
            continue
        seen.update(node.mem_id for node in holder.css("*"))
        if holder.tag == "pre":
            continue
        for code in [holder] if holder.tag in CODE_TAGS else list(holder.iter()):
            if code.tag in CODE_TAGS and "\n" in code.text().strip():
                code.insert_before(body.parser.create_node("pre"))
                if pre := code.prev:
                    pre.insert_child(code, move=True)


class Languages:
    """The language of each code block. Many blocks may share a wrapper, which is read once."""

    def __init__(self) -> None:
        self._wrappers: dict[int, str] = {}

    def of(self, pre: LexborNode) -> str:
        code = next((child for child in pre.iter() if child.tag == "code"), pre)
        language = _by_class(pre, code) or _declared(pre) or _declared(code)
        wrapper = pre.parent
        for _ in range(_WRAPPER_LEVELS):
            if language or wrapper is None or wrapper.tag == "body":
                break
            if wrapper.mem_id not in self._wrappers:
                self._wrappers[wrapper.mem_id] = _of_wrapper(wrapper)
            language, wrapper = self._wrappers[wrapper.mem_id], wrapper.parent
        return language


def _by_class(*nodes: LexborNode) -> str:
    match = _LANGUAGE_CLASS.search(" ".join(node.attrs.sget("class") for node in nodes))
    return match[1] if match else ""


def _declared(node: LexborNode) -> str:
    matches = [_LANGUAGE.match(node.attrs.sget(name)) for name in _LANGUAGE_ATTRIBUTES]
    matches.append(_HIGHLIGHTER_CLASS.search(node.attrs.sget("class")))
    return next((match[1] for match in matches if match), "")


def _of_wrapper(wrapper: LexborNode) -> str:
    """Around anything but code, `lang-pt` or `data-lang` names the language of the prose."""
    holds_only_code = [child.tag for child in wrapper.iter()] == ["pre"]
    if holds_only_code or _CODE_WRAPPER.search(wrapper.attrs.sget("class")):
        return _by_class(wrapper) or _declared(wrapper)
    return ""
