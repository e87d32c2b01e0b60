"""Finding the inputs that no longer exist, rather than being left out, moved or out of reach."""

from collections import Counter
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from article_md import storage
from article_md.archive.folders import InputFolders
from article_md.archive.input_state import HAS_DOCUMENT, IS_FAILING
from article_md.archive.rows import GONE, Row, from_storable, storable
from article_md.archive.schema import release_memory
from article_md.run.plan import Plan
from article_md.run.state import Run

_COLUMNS = ["input_name", "input_path", "source_root"]


class Gone(NamedTuple):
    """The `names` of the inputs that are gone, and how many others each folder may be hiding."""

    names: pa.Array
    out_of_reach: Counter[str]


def find_gone(run: Run, plan: Plan) -> Gone:
    entries, root = run.entries, storable(run.entries.root)
    release_memory()
    watched = run.catalog.inputs.keys(_is_watched(run))
    is_missing = pc.invert(pc.is_in(watched, entries.names))
    if run.parameters.prune:
        is_missing = pc.or_(is_missing, pc.is_in(watched, entries.names.take(plan.absent)))
    names, out_of_reach = [], Counter[str]()
    release_memory()
    folders = InputFolders(run.catalog)
    for _, known in run.catalog.inputs.matches(watched.filter(is_missing), _COLUMNS):
        # A listing says so first, cheaply, and then the storage is asked about each.
        found = storage.fingerprints(list(map(from_storable, known["input_path"].to_pylist())))
        absent = known.filter(pa.array([seen == storage.ABSENT for seen in found], pa.bool_()))
        for row in run.stop.until_requested(absent.to_pylist()):
            paths = _possible_paths(row, root)
            if not all(map(folders.is_absent, paths)):
                continue
            if obstacle := next(filter(None, map(folders.obstacle_to, paths)), None):
                out_of_reach[obstacle] += 1
            else:
                names.append(row["input_name"])
    return Gone(pa.array(names, pa.string()), out_of_reach)


def _is_watched(run: Run) -> pc.Expression:
    """The inputs to look for. Without --prune, a short list must not cost a look at them all."""
    is_there = pc.field("status") != GONE
    if run.parameters.prune:
        return is_there | HAS_DOCUMENT
    if run.entries.is_listing:
        return IS_FAILING | (is_there & (pc.field("input_root") == storable(run.entries.root)))
    return IS_FAILING


def _possible_paths(known: Row, root: str) -> list[str]:
    """Where it was last seen, where its document came from, and its name below this run's root."""
    name, paths = known["input_name"], [known["input_path"]]
    if not name.startswith("/") and not storage.is_remote(name):
        paths += [f"{each.rstrip('/')}/{name}" for each in (known["source_root"], root) if each]
    return list(dict.fromkeys(paths))
