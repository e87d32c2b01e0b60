"""The site rules, applied to the catalog's inputs a table at a time."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.catalog import Catalog
from article_md.archive.input_state import HAS_DOCUMENT, IDENTITY
from article_md.archive.rows import Row
from article_md.model.document import verdict_of
from article_md.model.errors import some_of
from article_md.model.rules import NO_RULES, SiteRules, host_keys, rules_of


class RuleColumns:
    """Gives inputs two more columns: `rules_now`, their rules' digest, and `is_excluded`."""

    def __init__(self, rules: SiteRules | None) -> None:
        self._rules = rules
        self._ids = pa.array(rules.article_tables if rules else (), pa.string())
        self._found: dict[str, tuple[str, bool]] = {}

    def added_to(self, inputs: pa.Table) -> pa.Table:
        keys = self._keys(inputs) if self._rules else pa.repeat("", len(inputs))
        distinct = pc.unique(keys)
        found = list(map(self._look_up, distinct.to_pylist()))
        positions = pc.index_in(keys, distinct)
        digests = pa.array([digest for digest, _ in found], pa.string())
        exclusions = pa.array([is_excluded for _, is_excluded in found], pa.bool_())
        inputs = inputs.append_column("rules_now", digests.take(positions))
        return inputs.append_column("is_excluded", exclusions.take(positions))

    def _keys(self, inputs: pa.Table) -> pa.ChunkedArray:
        """Each row's hosts and ids in one text. Ids that no table names are left out."""
        host, canonical_host, article_id, page_id, address_id = inputs.select(IDENTITY).columns
        ids = pc.coalesce(page_id, article_id), address_id
        named = (pc.if_else(pc.is_in(column, self._ids), column, "") for column in ids)
        return pc.binary_join_element_wise(
            host, canonical_host, *named, "/", null_handling="replace"
        )

    def _look_up(self, key: str) -> tuple[str, bool]:
        if key not in self._found:
            rules = NO_RULES
            if self._rules:
                host, canonical_host, *ids = key.split("/")
                rules = self._rules.for_article(host, ids, canonical_host)
            self._found[key] = rules.digest or "", rules.exclude
        return self._found[key]


def follow_copies(rules: SiteRules | None, catalog: Catalog) -> None:
    """Let a table that names a copy hold for its article, which only the catalog knows."""
    if not rules or not rules.article_tables:
        return
    is_copy = pc.field("address_id") != pc.field("page_id")
    is_named = pc.field("address_id").isin(pa.array(rules.article_tables, pa.string()))
    for copy in catalog.inputs.where(is_copy & is_named, ["page_id", "address_id"]).to_pylist():
        rules.extend_to(copy["page_id"], copy["address_id"])


def changed_verdicts(rules: SiteRules | None, catalog: Catalog) -> Iterator[list[tuple[Row, Row]]]:
    """New verdicts for the documents of gone or failing inputs, which no worker sees."""
    has_warnings = pc.list_value_length(pc.field("warnings")) > 0
    is_unattended = HAS_DOCUMENT & (pc.field("status") != "converted") & has_warnings
    columns = ["input_name", "warnings", "verdict", "version", *IDENTITY]
    verdicts = {}
    for shard in catalog.inputs.scan(columns, is_unattended):
        for row in shard.to_pylist():
            verdict = verdict_of(row["warnings"], rules_of(rules, row).approves(row["version"]))
            if verdict != row["verdict"]:
                verdicts[row["input_name"]] = verdict
    for inputs in catalog.inputs.each(pa.array(verdicts, pa.string())):
        yield [(each, {"verdict": verdicts[each["input_name"]]}) for each in inputs]


def unused_tables(rules: SiteRules, catalog: Catalog) -> str | None:
    """A warning that names the tables which match no article, as a mistyped one does."""
    ids, used = pa.array(rules.article_tables, pa.string()), set[str]()
    for inputs in catalog.inputs.scan(IDENTITY):
        for name in ("host", "canonical_host"):
            used.update(*map(host_keys, pc.unique(inputs[name]).to_pylist()))
        for name in ("page_id", "address_id"):
            used.update(inputs[name].filter(pc.is_in(inputs[name], ids)).to_pylist())
    if not used.issuperset(rules.article_tables):  # a takedown outlasts its article's inputs
        used.update(
            catalog.past.where(pc.field("article_id").isin(ids), ["article_id"])[0].to_pylist()
        )
    tables = rules.host_tables | rules.article_tables
    unused = [f'["{name}"]' for key, name in tables.items() if key not in used]
    return f"no article matches the site rules for {some_of(unused)}" if unused else None
