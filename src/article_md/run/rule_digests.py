"""The report's `site_rules` column, by which a rerun knows the hosts whose rules changed."""

import pyarrow as pa
import pyarrow.compute as pc

from article_md.model.options import LoadedOptions


def rule_digests(hosts: pa.Array | pa.ChunkedArray, options: LoadedOptions) -> pa.Array:
    rules = options.rules
    if rules is None:
        return pa.nulls(len(hosts), pa.string())
    distinct = pc.unique(hosts)
    digests = pa.array(
        [rules.for_article(host).digest for host in distinct.to_pylist()], pa.string()
    )
    return digests.take(pc.index_in(hosts, distinct))
