"""The settings file, as every command reads it."""

import json
import shutil

import pytest

from article_md_cli.arguments import parse_arguments
from article_md_cli.main import main
from article_md_cli.settings import read_settings
from support.articles import EXAMPLES, article, outputs, save
from support.cli import article_md


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "article-md.toml"


def parameters(*words):
    return read_settings(parse_arguments(["run", *words])).parameters()


def test_the_example_runs_as_it_is_and_every_command_finds_its_archive(config, capsys):
    leftovers = shutil.ignore_patterns("markdown", "reports")
    site = shutil.copytree(EXAMPLES, config.parent / "site", ignore=leftovers)
    named = ["--config", "site/article-md.toml"]
    done = article_md("run", "--no-prefect", "--json", *named, cwd=config.parent)
    assert (done.returncode, done.stderr) == (0, "Read the settings in site/article-md.toml\n")
    assert json.loads(done.stdout)["converted"] == len(outputs(site / "markdown")) == 12
    for words, shown in (
        (["report"], "Completed: 12 files"),
        (["export", "--to", "all.jsonl"], "12 live"),
        (["suggest-rules", "--to", "new.toml"], "Documents: 12."),
        (["convert", "site/articles/ponte.json", "-o", "-"], "Diário da Serra"),
    ):
        assert main([*words, *named]) == 0
        assert shown in capsys.readouterr().out


def test_paths_start_at_the_file_and_those_of_flags_here(config):
    (folder := config.parent / "etc").mkdir()
    text = '\ufeffmanifest = "../in"\r\ntemplate = "body"\r\ninput_root = "s3://news/in"\r\n'
    (folder / "a.toml").write_bytes(text.encode())
    found = parameters("--config", "etc/a.toml", "--report-dir", "log")
    assert (found.manifest, found.output_dir) == (f"{config.parent}/in", f"{folder}/markdown")
    assert (found.report_dir, found.template, found.input_root) == ("log", "body", "s3://news/in")


def test_a_flag_outranks_the_file_even_with_the_default_value(config):
    config.write_text(
        'manifest="in"\nprune=true\ncurate=true\nretries=5\nkeep_field=["a"]\nlimit=3'
    )
    flags = "--no-prune --retries 2 --keep-field b --keep-field c --no-limit"
    found = parameters("other", *flags.split())
    assert (found.manifest, found.prune, found.curate, found.retries) == ("other", False, True, 2)
    assert (found.keep_field, found.limit) == (("b", "c"), None)
    assert not parameters("in", "--no-config").curate


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("curte = true", "unknown key 'curte'. Did you mean curate?"),
        ('output-dir = "a"', "unknown key 'output-dir'. Did you mean output_dir?"),
        ("[run]\nprune = true", "unknown key 'run'. Settings stand at the top"),
        ('prune = "false"', "prune must be true or false"),
        ("workers = true", "workers must be a whole number, at least 1"),
        ("workers = 1.5", "workers must be a whole number"),
        ("max_prune_rate = 10", "max_prune_rate must be a number, from 0 to 1"),
        ("file_timeout = nan", "file_timeout must be a number"),
        ('extractor = "lxml"', "extractor must be one of trafilatura"),
        ('keep_field = "id"', "keep_field must be a list"),
        ("manifest = 2026-01-01", "manifest must be text in quotes"),
        ('report_dir = ""', "report_dir must be a path"),
        ('report_dir = "my\\reports"', "report_dir must be a path"),
        ('output_dir = "s3://key:secret@news/md"', "output_dir: An address holds credentials"),
        ("\nprune: true", "line 2"),
    ],
)
def test_a_fault_is_named_in_one_line(config, capsys, text, cause):
    config.write_text(text)
    assert main(["report"]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert line.startswith("article-md: article-md.toml") and cause in line and "secret" not in line


def test_json_is_printed_though_the_file_is_missing(tmp_path):
    done = article_md("run", "--json", "--config", "absent.toml", cwd=tmp_path)
    assert done.returncode == 1 and "absent.toml" in json.loads(done.stdout)["message"]


def test_split_fills_the_manifest_folder_and_not_that_of_the_markdown(config, capsys):
    save(config.parent / "batch.json", [article()])
    config.write_text('manifest = "list.txt"')
    assert main(["split", "batch.json"]) == 1 and "--output-dir" in capsys.readouterr().err
    config.write_text('manifest = "in"\noutput_dir = "out"')
    assert main(["split", "batch.json"]) == 0
    assert len(outputs("in")) == 1 and not outputs("out")
