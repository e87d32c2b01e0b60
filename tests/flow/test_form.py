"""The flow's signature and form, as Prefect reads them from the declared parameters."""

import inspect
from typing import Literal, get_args, get_origin

import cloudpickle
import pytest
import yaml
from prefect.exceptions import ParameterTypeError

from article_md.run.config import DEFAULTS, is_same
from article_md.run.parameters import RunParameters, declarations
from article_md_flows.convert import convert_articles
from article_md_flows.form import with_form
from support.articles import ROOT

FIELDS = convert_articles.parameters.properties
SIGNATURE = inspect.signature(convert_articles.fn).parameters


@pytest.mark.parametrize("declared", declarations(), ids=lambda declared: declared.name)
def test_a_field_has_the_default_range_and_choices_of_its_flag(declared):
    field, about = FIELDS[declared.name], declared.about
    schema = field.get("anyOf", [field])[0]
    assert is_same(SIGNATURE[declared.name].default, declared.default)
    assert (schema.get("minimum"), schema.get("maximum")) == (about.minimum, about.maximum)
    choices = get_args(declared.kind) if get_origin(declared.kind) is Literal else ()
    assert tuple(schema.get("enum", ())) == choices
    assert field["description"]
    if about.minimum is not None:  # the form shows only the description
        end = "or more" if about.maximum is None else f"to {about.maximum}"
        assert f"({about.minimum} {end})" in field["description"]


def test_the_common_parameters_come_first_and_all_but_the_manifest_go_by_name():
    order = sorted(FIELDS, key=lambda name: FIELDS[name]["position"])
    assert sorted(order) == sorted(DEFAULTS)
    assert order[:5] == ["manifest", "paths", "only_failed", "dry_run", "force"]
    assert [name for name, one in SIGNATURE.items() if one.kind != one.KEYWORD_ONLY] == ["manifest"]


@pytest.mark.parametrize(
    "flow",
    [
        convert_articles,
        convert_articles.with_options(name="mine"),
        cloudpickle.loads(cloudpickle.dumps(convert_articles)),
    ],
    ids=["itself", "with options", "pickled"],
)
def test_values_are_cast_and_checked(flow):
    assert flow.parameters == convert_articles.parameters
    cast = flow.validate_parameters({"limit": "3", "workers": None, "keep_field": ("id",)})
    assert (cast["limit"], cast["workers"], cast["keep_field"]) == (3, None, ["id"])
    for wrong in ({"workers": 0}, {"max_prune_rate": 1.5}, {"retries": None}, {"task_mode": "x"}):
        with pytest.raises(ParameterTypeError, match=next(iter(wrong))):
            flow.validate_parameters(wrong)


def test_the_body_gets_the_values_as_one_object():
    call = with_form(lambda parameters: parameters)
    assert call("in", tidy=True, keep_field=None) == RunParameters(manifest="in", tidy=True)
    with pytest.raises(TypeError):
        call("in", "markdown")


def test_the_shipped_deployments_take_every_parameter_from_the_settings():
    for one in yaml.safe_load((ROOT / "deployments/prefect.yaml").read_text())["deployments"]:
        assert one["parameters"] == {name: f"{{{{ settings.all.{name} }}}}" for name in DEFAULTS}


def test_a_fields_last_line_end_is_dropped():
    typed = RunParameters.from_form({"output_dir": "markdown\n", "keep_field": ["id\r\n", ""]})
    assert (typed.output_dir, typed.keep_field) == ("markdown", ("id",))
