"""Today's ids for inputs that no run will convert again: gone, failing or superseded ones."""

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.catalog import Catalog
from article_md.archive.schema import with_column
from article_md.model.addresses import address_id

_IS_COPY = pc.field("article_id") != pc.field("address_id")


class NewIds:
    """The new id for each old one.

    A copy's canonical address was not stored, so it follows its original.
    """

    def __init__(self, catalog: Catalog) -> None:
        self._joined = catalog.inputs.where(_IS_COPY, ["article_id"])[0].unique()
        is_original = ~_IS_COPY & pc.field("article_id").isin(self._joined)
        originals = catalog.inputs.where(is_original, ["article_id", "original_url", "host"])
        self._originals = originals.drop_null()

    def given_to(self, inputs: pa.Table) -> pa.Table:
        old, own = inputs["article_id"], pc.coalesce(_ids_of(inputs), inputs["address_id"])
        originals = self._originals.take(pc.index_in(old, self._originals["article_id"]))
        is_copy = pc.not_equal(old, inputs["address_id"]).fill_null(False)
        page_ids = pc.if_else(is_copy, pc.coalesce(_ids_of(originals), old), own)
        # A link that is no longer believed may have joined two stories, so those are judged again.
        was_joined = pc.is_in(old, self._joined)
        columns = {
            "address_id": own,
            "article_id": page_ids,
            "page_id": page_ids,
            "canonical_host": pc.if_else(is_copy, originals["host"], None),
            "superseded_by": pc.if_else(was_joined, None, inputs["superseded_by"]),
        }
        for name, column in columns.items():
            inputs = with_column(inputs, name, column)
        return inputs


def _ids_of(rows: pa.Table) -> pa.Array:
    addresses = rows["original_url"].to_pylist()
    return pa.array([address and address_id(address) for address in addresses], pa.string())
