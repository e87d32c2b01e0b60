"""Arrow schemas, derived from the declared rows."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date, datetime
from typing import Any, get_args, get_type_hints

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.rows import (
    OF_A_CONTEST,
    OF_A_FILE,
    OF_A_HISTORY,
    OF_AN_INPUT,
    ONLY_OF_A_RUN,
    SCHEMA_VERSION,
    CatalogRow,
    FileRow,
    FolderRow,
    PastRow,
    RemovalRow,
    Row,
    RunRow,
    VersionRow,
)

_TYPES = {
    str: pa.string(),
    str | None: pa.string(),
    int: pa.int64(),
    float: pa.float64(),
    bool: pa.bool_(),
    date: pa.date32(),
    datetime: pa.timestamp("us", tz="UTC"),
    list[str]: pa.list_(pa.field("element", pa.string())),
    dict[str, int]: pa.map_(pa.string(), pa.int64()),
    dict[str, str]: pa.map_(pa.string(), pa.string()),
}


def _columns(row: type) -> dict[str, tuple[Any, ...]]:
    return {name: get_args(hint) for name, hint in get_type_hints(row, include_extras=True).items()}


def _schema(columns: Mapping[str, tuple[Any, ...]]) -> pa.Schema:
    return pa.schema(
        [
            pa.field(name, _TYPES[kind], metadata={"description": description})
            for name, (kind, description) in columns.items()
        ],
        metadata={"schema_version": str(SCHEMA_VERSION)},
    )


def table_of(rows: Sequence[Mapping[str, object]], schema: pa.Schema) -> pa.Table:
    """Like `Table.from_pylist`, which loops over the rows in Python once for each column."""
    return pa.table(pa.array(rows, pa.struct(schema)).flatten(), schema=schema)


def columns_of(rows: pa.Table) -> dict[str, Any]:
    return dict(zip(rows.column_names, rows.columns, strict=True))


def conformed(columns: Mapping[str, Any], schema: pa.Schema, count: int) -> pa.Table:
    """A table of these columns. A single value fills its column, and a missing one is null."""
    arrays = []
    for field in schema:
        column = columns.get(field.name)
        if column is None:
            column = pa.nulls(count, field.type)
        elif not isinstance(column, pa.Array | pa.ChunkedArray | list):
            column = pa.repeat(pa.scalar(column, field.type), count)
        arrays.append(column)
    return pa.table(arrays, schema=schema)


def rows_of(table: pa.Table) -> list[Row]:
    """Like `Table.to_pylist`, but quick for the many columns that hold nothing."""
    blank = dict.fromkeys(table.column_names)
    names = [name for name in blank if table[name].null_count < len(table)]
    if not names:
        return [dict(blank) for _ in range(len(table))]
    values = zip(*(table[name].to_pylist() for name in names), strict=True)
    return [blank | dict(zip(names, row, strict=True)) for row in values]


def mask(rows: pa.Table, condition: pc.Expression) -> pa.Array:
    """For each row, whether it meets the condition."""
    numbered = rows.append_column("position", pa.arange(0, len(rows)))
    return pc.is_in(numbered["position"], numbered.filter(condition)["position"]).combine_chunks()


def has_warning(rows: pa.Table, codes: Collection[str]) -> pa.Array:
    """For each row, whether it has one of these warnings."""
    is_it = pc.is_in(pc.list_flatten(rows["warnings"]), pa.array(list(codes)))
    return pc.is_in(pa.arange(0, len(rows)), pc.list_parent_indices(rows["warnings"]).filter(is_it))


def joined_column(parts: Iterable[pa.Table], name: str) -> pa.ChunkedArray:
    """One column of text from several tables."""
    return pa.chunked_array([chunk for part in parts for chunk in part[name].chunks], pa.string())


def repeated_in(values: pa.ChunkedArray) -> pa.Array:
    counts = values.drop_null().value_counts()
    return counts.field("values").filter(pc.greater(counts.field("counts"), 1))


def release_memory() -> None:
    """Give back what Arrow has freed, which Python's own objects could not use."""
    pa.default_memory_pool().release_unused()


def with_column(rows: pa.Table, name: str, column: pa.ChunkedArray) -> pa.Table:
    return rows.set_column(rows.schema.get_field_index(name), rows.field(name), column)


_LASTING = {name: kind for name, kind in _columns(FileRow).items() if name not in ONLY_OF_A_RUN}
_CATALOG = _LASTING | _columns(CatalogRow)
# The catalog's columns that describe a document, wherever it stands.
OF_A_DOCUMENT = [
    name
    for name in _CATALOG
    if name not in (*OF_AN_INPUT, *OF_A_FILE, *OF_A_HISTORY, *OF_A_CONTEST)
]
SCHEMAS = {
    "files": _schema(_columns(FileRow)),
    "runs": _schema(_columns(RunRow)),
    "removals": _schema(_columns(RemovalRow)),
    "catalog": _schema(_CATALOG),
    "versions": _schema({name: _CATALOG[name] for name in OF_A_DOCUMENT} | _columns(VersionRow)),
    "past": _schema(_columns(PastRow)),
    "folders": _schema(_columns(FolderRow)),
}
