"""An upgrade gives today's ids to the entries that no run will convert again."""

import pyarrow as pa

from article_md.archive.earlier.ids import NewIds
from article_md.model.addresses import address_id
from support.archive import SITE

WRAPPED = f"https://web.archive.org/web/20260101000000/{SITE}/feira"


def upgraded(archive, **changes):
    """Each entry's new columns, after it was given those that an earlier release stored."""
    for name in changes:
        archive.story(name)
    archive.run()
    catalog, entries = archive.read().catalog, archive.entries()
    catalog.apply(catalog.inputs, [entries[name] | old for name, old in changes.items()])
    rows = NewIds(catalog).given_to(pa.concat_tables(catalog.inputs.scan())).to_pylist()
    return {row["input_name"].removesuffix(".json"): row for row in rows}


def test_a_wrapped_address_takes_the_publishers_id(archive):
    old = {"original_url": WRAPPED, "article_id": "old", "address_id": "old"}
    entry = upgraded(archive, a=old)["a"]
    assert entry["article_id"] == entry["page_id"] == address_id(f"{SITE}/feira")


def test_a_copy_follows_its_original_and_is_judged_again(archive):
    original = {"original_url": WRAPPED, "article_id": "old", "address_id": "old"}
    copy = {"article_id": "old", "address_id": "own", "superseded_by": "a.json"}
    entries = upgraded(archive, a=original, amp=copy, other={"superseded_by": "b.json"})
    assert entries["amp"]["article_id"] == entries["a"]["article_id"] != "old"
    assert entries["amp"]["address_id"] == address_id(f"{SITE}/amp")
    assert [entries[name]["superseded_by"] for name in ("amp", "other")] == [None, "b.json"]
