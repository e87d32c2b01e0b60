import inspect
from dataclasses import asdict

import pytest

from article_md.run.parameters import RunParameters
from article_md_flows import convert, entrypoint

RELEASED_ORDER = [
    *("manifest", "output_dir", "report_dir", "paths", "input_root", "workers", "retries"),
    *("task_mode", "max_failure_rate", "force", "dry_run", "limit", "only_failed", "dask_address"),
    *("file_timeout", "extractor", "fallback_extractor", "tidy", "front_matter"),
]


@pytest.mark.parametrize("flow", [convert.convert_articles, entrypoint.convert_articles])
def test_the_form_has_every_flag_with_its_default_and_help(flow):
    defaults = {name: p.default for name, p in inspect.signature(flow.fn).parameters.items()}
    assert defaults == asdict(RunParameters())
    assert all(field["description"] for field in flow.parameters.properties.values())


def test_a_deployments_form_has_the_common_parameters_first():
    fields = entrypoint.convert_articles.parameters.properties
    order = sorted(fields, key=lambda name: fields[name]["position"])
    assert order[:5] == ["manifest", "paths", "only_failed", "dry_run", "force"]
    assert max(map(order.index, ("curate", "template", "prune"))) < order.index("workers")


def test_callers_keep_the_released_order():
    names = list(inspect.signature(convert.convert_articles.fn).parameters)
    assert names[: len(RELEASED_ORDER)] == RELEASED_ORDER
