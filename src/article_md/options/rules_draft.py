"""A rules file while it is being changed. What no change touches keeps its text."""

from collections import defaultdict
from collections.abc import Callable

from article_md.model.rules import ADDING_UP
from article_md.model.text import one_line
from article_md.options.rules_layout import (
    Pair,
    Path,
    Section,
    comments_in,
    sections_of,
    subject_of,
)
from article_md.options.rules_values import (
    Line,
    assignment,
    ended,
    header,
    lines_of,
    spelt,
    users_comments,
    written_list,
)

LIST_KEYS = ("drop", "dismissed", "approved")
# Across the tables of one host or article the reader adds these up. Of others, the last counts.


class Draft:
    def __init__(self, text: str, newline: str, stamp: str) -> None:
        self._sections = sections_of(text)
        self._newline = newline
        self._stamp = f"# {one_line(stamp)}" if stamp else ""
        self._touched: dict[Section, None] = {}

    def __str__(self) -> str:
        return "".join(map(str, self._sections))

    def set(self, table: str, key: str, value: object) -> None:
        if key in LIST_KEYS and isinstance(value, list | tuple):
            lines = [Line(spelt(item), self._stamp) for item in dict.fromkeys(value)]
            self._put(table, key, lambda start: self._list(start, key, lines))
        else:
            written = spelt(value)
            self._put(table, key, lambda start: ended(start + written, self._stamp, self._newline))

    def unset(self, table: str, key: str) -> None:
        for section, pair in self._holders(self._tables(table), key):
            self._replace(section, pair, self._remains(pair))

    def add(self, table: str, key: str, item: object) -> None:
        holders = self._holders(self._tables(table), key)
        counting = holders if key in ADDING_UP else holders[-1:]
        if any(_is_item(line, item) for _, pair in counting for line in lines_of(pair)):
            return
        if not holders or not isinstance(holders[-1][1].value, str | list):
            self.set(table, key, [item])
            return
        section, pair = holders[-1]
        lines = [*lines_of(pair), Line(spelt(item), self._stamp)]
        self._replace(section, pair, self._list(pair.text[: pair.value_at], key, lines))

    def remove(self, table: str, key: str, item: object) -> None:
        holders = self._holders(self._tables(table), key)
        for section, pair in holders:
            lines = lines_of(pair)
            if not any(_is_item(line, item) for line in lines):
                continue
            kept = []
            for line in lines:
                if not _is_item(line, item):
                    kept.append(line)
                elif line.comment and users_comments([line.comment], self._newline):
                    kept.append(Line("", line.comment))
            if key not in ADDING_UP and section is holders[-1][0]:
                self._drop_overridden(self._tables(table), self._tables(table), key)
            self._replace(section, pair, self._list(pair.text[: pair.value_at], key, kept))

    def unfold(self, is_wanted: Callable[[str], bool]) -> bool:
        """Give a header to the wanted tables that are written as dotted keys or inline.

        Returns whether any others are left.
        """
        has_others = False
        for section in [section for section in self._sections if section.may_nest]:
            place = self._sections.index(section) + 1
            for pair in [pair for pair in section.pairs() if pair.path and not pair.key]:
                rules = list(section.tables_in(pair))
                paths = [path for path, _, _ in rules] or [section.path + pair.path]
                if not any(is_wanted(subject_of(".".join(path))) for path in paths):
                    has_others = True
                    continue
                self._replace(section, pair, self._remains(pair) if not rules else "")
                tables = [self._new_table(path) for path, _, _ in rules]
                for table, (_, key, value) in zip(tables, rules, strict=True):
                    table.body = assignment(key) + spelt(value) + self._newline
                if tables:
                    tables[0].lead += "".join(c + self._newline for c in pair.comments)
                self._sections[place:place] = tables
                place += len(tables)
        return has_others

    def merge_repeats(self) -> None:
        """Join the tables that have one header, since TOML refuses a header that stands twice."""
        by_path = defaultdict(list)
        for section in self._sections:
            by_path[section.path].append(section)
        repeated = [repeats for repeats in by_path.values() if len(repeats) > 1]
        by_subject = defaultdict(list)
        for section in self._sections if repeated else ():
            by_subject[section.subject].append(section)
        gone: dict[Section, None] = {}
        for repeats in repeated:
            spellings = [s for s in by_subject[repeats[0].subject] if s not in gone]
            gone |= dict.fromkeys(self._merge(repeats, spellings))
        self._sections = [section for section in self._sections if section not in gone]

    def drop_emptied(self) -> None:
        """Drop the tables that a change has left with neither a key nor a comment."""
        for section in self._touched:
            is_bare = not section.body.strip() and not comments_in(section.lead + section.header)
            if section.path and is_bare and section in self._sections:
                place = self._sections.index(section)
                del self._sections[place]
                if place < len(self._sections) and not any(map(str, self._sections[:place])):
                    self._sections[place].lead = self._sections[place].lead.lstrip("\r\n")

    def _merge(self, repeats: list[Section], spellings: list[Section]) -> list[Section]:
        """Returns the sections that are no longer needed."""
        for key in {pair.key for section in repeats for pair in section.pairs() if pair.key}:
            if key in ADDING_UP:
                self._join_lists(repeats, key)
            else:
                self._drop_overridden(repeats, spellings, key)
        # Moved above another spelling of the name, a key could lose to that table's.
        target = repeats[0] if repeats == spellings else repeats[-1]
        target.body = "".join(
            section.body
            if section is target
            else "".join(c + self._newline for c in comments_in(section.lead + section.header))
            + section.body
            for section in repeats
        )
        return [section for section in repeats if section is not target]

    def _join_lists(self, repeats: list[Section], key: str) -> None:
        *earlier, (section, last) = holders = self._holders(repeats, key)
        if not earlier:
            return
        lines: list[Line] = []
        for line in (line for _, pair in holders for line in lines_of(pair)):
            if not line.item or not any(_is_item(kept, line.value) for kept in lines):
                lines.append(line)
            elif line.comment and users_comments([line.comment], self._newline):
                lines.append(Line("", line.comment))
        for holder, pair in earlier:
            self._replace(holder, pair, "")
        # An empty list says something too: a subdomain's lifts its parent's.
        empty = "" if any(line.item for line in lines) else f"{key} = []{self._newline}"
        self._replace(section, last, self._list(last.text[: last.value_at], key, lines) + empty)

    def _drop_overridden(self, among: list[Section], spellings: list[Section], key: str) -> None:
        for section, pair in self._holders(spellings, key)[:-1]:
            if section in among:
                self._replace(section, pair, self._remains(pair))

    def _put(self, table: str, key: str, write: Callable[[str], str]) -> None:
        tables = self._tables(table)
        if holders := self._holders(tables, key):
            self._drop_overridden(tables, tables, key)
            section, pair = holders[-1]
            written = write(pair.text[: pair.value_at])
            self._replace(section, pair, self._remains(pair) + written)
            return
        if not tables:
            tables = [self._new_table((table,))]
            if not any(map(str, self._sections)):
                tables[0].lead = ""
            self._sections += tables
        section = tables[-1]
        pairs = section.pairs()
        end = max((place + 1 for place, pair in enumerate(pairs) if pair.path), default=0)
        pairs.insert(end, Pair(write(assignment(key))))
        section.body = "".join(pair.text for pair in pairs)
        self._touched[section] = None

    def _new_table(self, path: Path) -> Section:
        return Section(self._newline, header(path, self._newline), path, "")

    def _tables(self, table: str) -> list[Section]:
        subject = subject_of(table)
        return [section for section in self._sections if section.subject == subject]

    def _holders(self, tables: list[Section], key: str) -> list[tuple[Section, Pair]]:
        return [(table, pair) for table in tables for pair in table.pairs() if pair.key == key]

    def _replace(self, section: Section, old: Pair, text: str) -> None:
        section.body = "".join(text if pair == old else pair.text for pair in section.pairs())
        self._touched[section] = None

    def _remains(self, pair: Pair) -> str:
        return users_comments(pair.comments, self._newline)

    def _list(self, start: str, key: str, lines: list[Line]) -> str:
        return written_list(start, lines, self._newline, is_plain_alone=key == "approved")


def _is_item(line: Line, item: object) -> bool:
    """Texts are compared as the reader compares them."""
    value = line.value
    if isinstance(value, str) and isinstance(item, str):
        return one_line(value) == one_line(item)
    return bool(line.item) and value == item
