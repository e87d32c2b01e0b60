"""One run's rows as CSV that Excel opens properly."""

import csv
import io
from collections.abc import Iterable
from datetime import datetime

import pyarrow as pa

from article_md.archive.input_state import IS_FAILING
from article_md.archive.schema import SCHEMAS

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# Excel spills what is longer into new rows, where it could start a formula.
_MAX_CELL_UNITS = 32_767
_ROWS_AT_ONCE = 5_000


def render_csv(parts: Iterable[pa.Table], only_failures: bool = False) -> bytes:
    schema = SCHEMAS["files"]
    output = io.BytesIO()
    text = io.TextIOWrapper(output, encoding="utf-8-sig", newline="")
    writer = csv.writer(text, dialect="excel")
    writer.writerow(schema.names)
    batches = [part.filter(IS_FAILING) if only_failures else part for part in parts]
    if batches:
        rows = pa.concat_tables(batches)
        batches.clear()
        rows = rows.sort_by("manifest_line")
        for part in rows.to_batches(_ROWS_AT_ONCE):
            columns = (map(_cell, part[name].to_pylist()) for name in schema.names)
            writer.writerows(zip(*columns, strict=True))
    text.flush()
    return output.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, list):  # a map arrives as a list of pairs
        value = "; ".join(f"{v[0]}={v[1]}" if isinstance(v, tuple) else str(v) for v in value)
    if isinstance(value, str):
        value = f"'{value}" if value.startswith(FORMULA_STARTS) else value
        if len(value) > _MAX_CELL_UNITS // 2:
            return value.encode("utf-16-le")[: 2 * _MAX_CELL_UNITS].decode("utf-16-le", "ignore")
    if isinstance(value, datetime):
        return value.replace(tzinfo=None).isoformat(" ", "seconds")
    return round(value, 4) if isinstance(value, float) else value
