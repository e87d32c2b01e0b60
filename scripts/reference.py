"""Print docs/reference.md, the tables that come from the code."""

import re

from article_md.archive.schema import SCHEMAS
from article_md.run.parameters import declarations
from article_md_cli.arguments import RUN_FLAGS

TYPES = {"string": "text", "int64": "integer", "double": "float", "bool": "boolean"}
TYPES |= {"date32": "date", "timestamp": "time", "list": "list", "map": "map"}
TABLES = {
    "files": "A row for each entry of each run.",
    "runs": "A row for each run.",
    "removals": "A row for each document that went.",
    "catalog": "A row for each known input.",
    "versions": "A row for each document that was replaced, superseded or held back.",
}


def flags() -> list[str]:
    declared = {one.name: one for one in declarations()}
    lines = ["| Flag | Default | Meaning |", "|---|---|---|"]
    for one in (declared[name] for names in RUN_FLAGS.values() for name in names):
        default = f"`{one.default}`" if one.default else ""
        lines.append(f"| `--{one.name.replace('_', '-')}` | {default} | {one.about.help} |")
    return lines


def columns(table: str) -> list[tuple[str, str, str]]:
    kinds = (TYPES[re.split(r"\W", str(field.type))[0]] for field in SCHEMAS[table])
    meanings = (field.metadata[b"description"].decode() for field in SCHEMAS[table])
    return list(zip(SCHEMAS[table].names, kinds, meanings, strict=True))


def dictionary(table: str) -> list[str]:
    shared = [] if table == "files" else [c for c in columns(table) if c in columns("files")]
    opening = TABLES[table]
    if table == "catalog":
        lacking = [name for name in SCHEMAS["files"].names if name not in SCHEMAS[table].names]
        opening += f" It has the columns of `files` but for {quoted(lacking)}."
    elif shared:
        opening += f" As in `files`: {quoted([name for name, *_ in shared])}."
    own = (column for column in columns(table) if column not in shared)
    rows = (f"| `{name}` | {kind} | {meaning} |" for name, kind, meaning in own)
    return ["", f"## {table}", "", opening, "", "| Column | Type | Holds |", "|---|---|---|", *rows]


def quoted(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def reference() -> str:
    lines = ["# Reference", "", "<!-- python scripts/reference.py > docs/reference.md -->", ""]
    lines += ["## Flags", "", "With `_` for `-`, these are the flow's parameters and the keys of"]
    lines += ["`article-md.toml`.", "", *flags()]
    return "\n".join(lines + [line for table in TABLES for line in dictionary(table)])


if __name__ == "__main__":
    print(reference())
