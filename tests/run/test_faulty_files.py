"""A fault in a file that a person wrote is quoted, since it may be invisible."""

import sys

import pytest

from support.articles import save
from support.cli import article_md, run_here
from support.servers import clean_env


def test_a_settings_file_s_faulty_line_is_quoted(tmp_path):
    (tmp_path / "article-md.toml").write_text('prune = true\nmanifest =\xa0"in"\n', "utf-8")
    said = article_md("run", "--no-prefect", cwd=tmp_path).stderr
    assert "line 2" in said and r"manifest =\xa0" in said


def test_a_quoted_line_holds_no_credentials(tmp_path):
    (tmp_path / "article-md.toml").write_text("output_dir = s3://key:hidden@news/markdown\n")
    said = article_md("run", "--no-prefect", cwd=tmp_path).stderr
    assert "s3://news" in said and "hidden" not in said


def test_a_json_manifest_s_fault_is_quoted(tmp_path):
    (tmp_path / "list.json").write_text('["a.json", b.json]')
    assert "before 'b.json]'" in run_here(tmp_path, manifest="list.json").stderr


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, file names are always UTF-8")
def test_a_locale_that_cannot_spell_a_path_is_named(tmp_path):
    save(tmp_path / "são.json")
    (tmp_path / "list.txt").write_text("são.json\n", "utf-8")
    env = clean_env() | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "Use a UTF-8 one" in run_here(tmp_path, manifest="list.txt", env=env).stdout
