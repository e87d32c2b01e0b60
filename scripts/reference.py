"""Print docs/reference.md, the tables that come from the code."""

import re
import textwrap

from article_md.archive.schema import SCHEMAS
from article_md.run.parameters import declarations
from article_md_cli.arguments import RUN_FLAGS

OPENING = """\
# Flags and columns

<!-- python scripts/reference.py > docs/reference.md -->

## Flags

These are the flags of `run` and `serve`. For the other commands, see `article-md COMMAND --help`.

With `_` for `-`, they are also the keys of the settings file. That is `article-md.toml` in the
current folder, or the file that `--config` names. Its paths start at its own folder. A flag
outranks a key, `--no-NAME` switches one off, and `--no-config` ignores the file.
"""
TYPES = {"string": "text", "int64": "integer", "double": "float", "bool": "boolean"}
TYPES |= {"date32": "date", "timestamp": "time", "list": "list", "map": "map"}
TABLES = {
    "files": "A row for each entry of each run.",
    "runs": "A row for each run.",
    "removals": "A row for each document that was deleted.",
    "catalog": "A row for each known input, as it stands now.",
    "versions": "A row for each document that was replaced, superseded or held back.",
}
ABOUT_COLUMNS = """
## Columns

Each table below is a folder of Parquet files in the report folder. `removals/` and `versions/`
appear with their first row. Every column has a `description` in its Parquet metadata, including
those that are only named here."""
# These columns are only named, since their names say what they hold.
SELF_EXPLAINING = """
    input_path error_code error_message title subtitle authors original_url host site_name
    categories tags keywords language top_image word_count images_kept images_dropped input_bytes
    output_bytes input_sha256 output_sha256 dry_run schema_version started_at flow_run_id
    flow_run_name deployment_name library_versions converter_version converted unchanged duplicate
    rejected failed cancelled superseded excluded archive_id input_root output_dir report_dir
    removed_at manifest processed_at
"""
# So are these, which only the archive itself reads.
BOOKKEEPING = """
    body_start body_bytes site_rules address_id text_signature edited_sha256 canonical_host basis
    moved_from copied_from first_seen_sequence first_seen_line document_sequence unfinished
    input_fingerprint output_fingerprint modified_at source_root source_sha256 source_rules
    added_sequence changed_sequence last_crawled_at last_modified_at fullest_words is_chosen
    is_candidate clause_sample story_sequence
"""


def flags() -> list[str]:
    declared = {one.name: one for one in declarations()}
    lines = ["| Flag | Meaning |", "|---|---|"]
    for one in (declared[name] for names in RUN_FLAGS.values() for name in names):
        default = f" Default: `{one.default}`." if one.default else ""
        lines.append(f"| `--{one.name.replace('_', '-')}` | {one.about.help}{default} |")
    return lines


def columns(table: str) -> dict[str, str]:
    """Each column's name, and its row in the manual."""
    rows = {}
    for field in SCHEMAS[table]:
        kind = TYPES[re.split(r"\W", str(field.type))[0]]
        rows[field.name] = (
            f"| `{field.name}` | {kind} | {field.metadata[b'description'].decode()} |"
        )
    return rows


def section(table: str) -> list[str]:
    opening, own = TABLES[table], columns(table)
    if table in ("catalog", "versions"):
        opening += " It shares the columns of `files` that describe a document, and adds these."
        own = {name: row for name, row in own.items() if row != columns("files").get(name)}
    plain = [name for name in own if name in SELF_EXPLAINING.split()]
    internal = [name for name in own if name in BOOKKEEPING.split()]
    lines = ["", f"### {table}", "", wrapped(opening), ""]
    lines += ["| Column | Type | Holds |", "|---|---|---|"]
    lines += [row for name, row in own.items() if name not in plain + internal]
    for label, names in (("Also", plain), ("For the archive's own use", internal)):
        if names:
            lines += ["", wrapped(f"{label}: {', '.join(f'`{name}`' for name in names)}.")]
    return lines


def wrapped(text: str) -> str:
    return textwrap.fill(text, 100)


def reference() -> str:
    tables = (line for table in TABLES for line in section(table))
    return "\n".join([OPENING, *flags(), ABOUT_COLUMNS, *tables])


if __name__ == "__main__":
    print(reference())
