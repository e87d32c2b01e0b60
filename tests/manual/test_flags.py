"""The declared parameters are those of `--help` and of the manual's table."""

import re
import runpy

from article_md.run.parameters import declarations
from article_md_cli.arguments import RUN_FLAGS
from support.articles import ROOT
from support.cli import article_md

FLAGS = {f"--{declared.name.replace('_', '-')}": declared for declared in declarations()}
del FLAGS["--manifest"], FLAGS["--paths"]


def test_help_has_every_parameter_under_its_purpose(tmp_path):
    text = article_md("run", "--help", cwd=tmp_path).stdout
    groups = dict(re.findall(r"^(\w.*):\n((?:  .*\n)+)", text, re.MULTILINE))
    listed = [flag for title in RUN_FLAGS for flag in re.findall(r"(?m)^  (--\S+)", groups[title])]
    assert sorted(listed) == sorted(FLAGS)


def test_the_reference_is_what_the_code_gives():
    reference = runpy.run_path(str(ROOT / "scripts/reference.py"))["reference"]()
    assert (ROOT / "docs/reference.md").read_text("utf-8") == f"{reference}\n"
