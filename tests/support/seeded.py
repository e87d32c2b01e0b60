"""How much the property tests try."""

from hypothesis import settings

from support.servers import IS_QUICK


def examples(count):
    """`scripts/test --quick` tries a tenth."""
    return max(count // 10, 1) if IS_QUICK else count


def places(every):
    """Each place at which something can go wrong. `--quick` tries every tenth."""
    return every[::10] if IS_QUICK else every


def seeded(count=100):
    return settings(derandomize=True, database=None, deadline=None, max_examples=examples(count))
