import json
from types import SimpleNamespace

import pytest

from article_md import convert_article
from article_md.version import converter_version
from article_md_cli.main import main
from support.articles import article, save
from support.cli import article_md
from support.servers import clean_env

MARKDOWN = convert_article(article()).markdown


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """The command line, in this process and in `tmp_path`."""
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        try:
            status = main(list(arguments))
        except SystemExit as exit:
            status = exit.code
        stdout, stderr = capsys.readouterr()
        return SimpleNamespace(returncode=status, stdout=stdout, stderr=stderr)

    return command


def test_it_writes_beside_the_input_and_reads_the_settings_without_the_heavy_libraries(tmp_path):
    settings = 'front_matter = true\nprune = true\ndask_address = "tcp://127.0.0.1:1"'
    (tmp_path / "article-md.toml").write_text(settings)
    save(tmp_path / "a.b.json")
    env = clean_env(PYTHONPROFILEIMPORTTIME=1)
    done = article_md("convert", "a.b.json", cwd=tmp_path, env=env)
    written = (tmp_path / "a.b.md").read_text("utf-8")
    assert done.returncode == 0 and written.startswith("---\n") and written.endswith(MARKDOWN)
    assert "markdownify" in done.stderr
    assert not [name for name in ("prefect", "pyarrow", "distributed") if name in done.stderr]


def test_an_output_folder_gets_the_articles_name(command, tmp_path):
    save(tmp_path / "in/a.json")
    command("convert", "in/a.json", "-o", "new/")
    assert (tmp_path / "new/a.md").read_text("utf-8") == MARKDOWN


def test_it_tells_its_version(command):
    assert command("--version").stdout == f"article-md {converter_version()}\n"


def test_standard_streams_give_the_same_bytes_in_any_locale(tmp_path):
    data = article(title="Ação", publish_date="2026-08-20T23:30:00-03:00")
    env = clean_env(LC_ALL="C", PYTHONUTF8=0, PYTHONCOERCECLOCALE=0, TZ="Asia/Tokyo")
    done = article_md("convert", "-", cwd=tmp_path, env=env, input=json.dumps(data))
    assert (done.stdout, done.stderr) == (convert_article(data).markdown, "")


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["bad.json"], "empty_body"),
        (["absent.json"], "input_not_found"),
        (["a.json", "-o", "s3:/news/a.md"], "starts with s3://"),
        (["."], "a folder"),
        (["a.json", "-o", "a.json"], "would replace the input"),
        (["a.json", "-o", "a.json/b.md"], "write_error"),
    ],
)
def test_an_error_is_one_harmless_line(command, tmp_path, arguments, says):
    original = save(tmp_path / "a.json").read_bytes()
    save(tmp_path / "bad.json", article("", error="first\nsecond \x1b[2J\x9b"))
    done = command("convert", *arguments)
    assert (done.returncode, done.stdout) == (1, "")
    assert says in done.stderr and done.stderr.removesuffix("\n").isprintable()
    assert (tmp_path / "a.json").read_bytes() == original


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["run", "in", "--workers", "0"],
        ["run", "in", "--max-failure-rate", "nan"],
        ["serve", "in", "--timezone", "Mars"],
    ],
)
def test_usage_errors_exit_2(command, arguments):
    done = command(*arguments)
    assert done.returncode == 2 and "usage:" in done.stderr


def test_explain_says_who_won_and_why_the_others_lost(command, tmp_path):
    data = article("", title="[no-title]", text="Texto.", publish_date="ontem")
    save(tmp_path / "a.json", data | {"page_title": "Ponte"})
    done = command("convert", "a.json", "--explain", "-o", "-")
    assert done.stdout.startswith("# Ponte\n")
    assert done.stderr.startswith(
        "title: Ponte\n"
        "  lost  newspaper4k.title: '[no-title]' is a placeholder\n"
        "  lost  input_meta.titulo: absent\n"
        "  won   page_title\n"
    )
    assert "'ontem' is neither ISO 8601 nor RFC 2822" in done.stderr
    assert "  won   newspaper4k.text\n" in done.stderr
    assert done.stderr.endswith("warnings: unparsed_date, fallback_body\n")


def test_a_dropped_date_is_named(command, tmp_path):
    save(tmp_path / "a.json", article(publish_date="03/04/2026"))
    done = command("convert", "a.json", "-o", "-")
    assert (done.returncode, done.stdout) == (0, MARKDOWN)
    assert "no date. newspaper4k.publish_date: '03/04/2026'" in done.stderr


def test_an_excluded_article_is_not_written(command, tmp_path):
    save(tmp_path / "a.json")
    (tmp_path / "sites.toml").write_text("[example.org]\nexclude = true")
    done = command("convert", "a.json", "--site-rules", "sites.toml")
    assert done.returncode == 1 and "excluded" in done.stderr
    assert not (tmp_path / "a.md").exists()


def test_the_default_name_spares_somebody_s_own_file(tmp_path):
    save(tmp_path / "a.json")
    (tmp_path / "a.md").write_text("Mine.")
    done = article_md("convert", "a.json", cwd=tmp_path)
    assert (done.returncode, (tmp_path / "a.md").read_text()) == (
        1,
        "Mine.",
    ) and "-o" in done.stderr
    for flags in (["-o", "a.md"], ["--template", "english"]):
        assert article_md("convert", "a.json", *flags, cwd=tmp_path).returncode == 0
