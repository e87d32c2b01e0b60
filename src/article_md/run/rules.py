"""The site rules, applied to the catalog's entries a table at a time."""

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.catalog import Catalog
from article_md.archive.entry import HAS_DOCUMENT, IDENTITY, changed
from article_md.archive.rows import RunRow
from article_md.model.document import verdict_of
from article_md.model.rules import NO_RULES, Rules, SiteRules, host_keys

_TABLES_NAMED = 5


class RuleColumns:
    """Gives entries two more columns: `rules_now`, their rules' digest, and `is_excluded`."""

    def __init__(self, rules: SiteRules | None) -> None:
        self._rules = rules
        self._ids = pa.array(rules.article_tables if rules else (), pa.string())
        self._of_host: dict[str | None, tuple[str, bool]] = {}

    def added_to(self, entries: pa.Table) -> pa.Table:
        hosts = entries["host"] if self._rules else pa.nulls(len(entries), pa.string())
        distinct = pc.unique(hosts)
        found = [self._for_host(host) for host in distinct.to_pylist()]
        positions = pa.chunked_array(pc.index_in(hosts, distinct)).combine_chunks()
        if self._rules and len(self._ids):
            is_named = pc.or_(*(pc.is_in(entries[name], self._ids) for name in IDENTITY[1:]))
            named = entries.select(IDENTITY).filter(is_named)
            own = pa.arange(len(found), len(found) + len(named)).cast(positions.type)
            positions = pc.replace_with_mask(positions, is_named.combine_chunks(), own)
            rows = zip(*(column.to_pylist() for column in named.columns), strict=True)
            found += [_summary(self._rules.for_article(host, ids)) for host, *ids in rows]
        digests = pa.array([digest for digest, _ in found], pa.string())
        exclusions = pa.array([is_excluded for _, is_excluded in found], pa.bool_())
        entries = entries.append_column("rules_now", digests.take(positions))
        return entries.append_column("is_excluded", exclusions.take(positions))

    def _for_host(self, host: str | None) -> tuple[str, bool]:
        if host not in self._of_host:
            self._of_host[host] = _summary(
                self._rules.for_article(host) if self._rules else NO_RULES
            )
        return self._of_host[host]


def _summary(rules: Rules) -> tuple[str, bool]:
    return rules.digest or "", rules.exclude


def follow_copies(rules: SiteRules | None, catalog: Catalog) -> None:
    """A table may name an AMP or mobile copy. Only the catalog knows which article that is."""
    if rules and rules.article_tables:
        is_copy = pc.field("address_id") != pc.field("article_id")
        is_named = pc.field("address_id").isin(pa.array(rules.article_tables, pa.string()))
        for copy in catalog.where(is_copy & is_named, ["article_id", "address_id"]).to_pylist():
            rules.extend_to(copy["article_id"], copy["address_id"])


def follow_approvals(rules: SiteRules, catalog: Catalog, run: RunRow) -> None:
    """Set the verdict of documents whose inputs, being gone or failing, are not converted again."""
    has_warnings = pc.list_value_length(pc.field("warnings")) > 0
    is_unattended = HAS_DOCUMENT & (pc.field("status") != "converted") & has_warnings
    columns = ["input_name", "warnings", "verdict", *IDENTITY]
    verdicts = {}
    for batch in catalog.where(is_unattended, columns, ["status", "output_sha256"]).to_batches():
        for row in batch.to_pylist():
            own = rules.for_article(row["host"], (row["article_id"], row["address_id"]))
            if (verdict := verdict_of(row["warnings"], own.approved)) != row["verdict"]:
                verdicts[row["input_name"]] = verdict
    for entries in catalog.each(pa.array(verdicts, pa.string())):
        catalog.put(
            changed(each, {"verdict": verdicts[each["input_name"]]}, run) for each in entries
        )


def unused_tables(rules: SiteRules, catalog: Catalog) -> str | None:
    """A warning that names the tables which match no article, as a mistyped one does."""
    ids, used = pa.array(rules.article_tables, pa.string()), set[str]()
    for entries in catalog.shards(IDENTITY):
        used.update(*map(host_keys, pc.unique(entries["host"]).to_pylist()))
        for name in IDENTITY[1:]:
            used.update(entries[name].filter(pc.is_in(entries[name], ids)).to_pylist())
    tables = rules.host_tables | rules.article_tables
    unused = [f'["{name}"]' for key, name in tables.items() if key not in used]
    if not unused:
        return None
    more = f" and {len(unused) - _TABLES_NAMED:,} more" if len(unused) > _TABLES_NAMED else ""
    return f"no article matches the site rules for {', '.join(unused[:_TABLES_NAMED])}{more}"
