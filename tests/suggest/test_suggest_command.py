import shutil
import tomllib

import pytest

from article_md.views.suggest import sites
from article_md_cli.main import main
from support.articles import article, outputs, prose, save
from support.bucket import Bucket
from support.cli import run_here

APPEAL = 'Apoie o "Diário" \\ assine já.'
LOGO = "https://cdn.example/logo.png"
JUNK = f'<p>{APPEAL}</p><p>Publicidade</p><p><img src="{LOGO}"></p>'
RULES = {"diario.example": {"drop": [APPEAL, LOGO]}}


def save_story(folder, number, host, more):
    data = article(f"<p>{prose(number)}</p>{more}", title=prose(number, 5))
    save(folder / f"in/{number}.json", data | {"crawled_url": f"https://{host}/{number}"})


@pytest.fixture(scope="module")
def converted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    for number in range(8):
        save_story(folder, number, "www." * (number % 2) + "diario.example", JUNK)
    save_story(folder, 8, "blog.diario.example", "<p>Publicidade enganosa rende multa.</p>")
    for number in range(9, 12):
        save_story(folder, number, "pequeno.example", JUNK)
    shutil.copy(folder / "in/0.json", folder / "in/again.json")
    assert run_here(folder).returncode == 0
    return folder


@pytest.fixture
def archive(converted, monkeypatch):
    monkeypatch.chdir(converted)
    return converted


@pytest.mark.parametrize("sample", [6, 2000])
def test_rules_are_counted_and_tried_on_every_document(archive, capsys, monkeypatch, sample):
    monkeypatch.setattr(sites, "_SAMPLE_ARTICLES", sample)
    before = outputs(archive / "markdown")
    assert main(["suggest-rules"]) == 0
    printed = capsys.readouterr().out
    assert tomllib.loads(printed) == RULES
    assert printed.count("# In 8 of 8 articles, such as https://") == 3
    assert "from https://blog.diario.example/8" in printed and '# "Publicidade",' in printed
    assert outputs(archive / "markdown") == before


def test_the_file_works_as_it_is(archive, tmp_path, capsys):
    assert main(["suggest-rules", "--to", f"{tmp_path}/rules.toml"]) == 0
    assert run_here(tmp_path, "--site-rules", "rules.toml", manifest=archive / "in").returncode == 0
    document = (tmp_path / "markdown/1.md").read_text("utf-8")
    assert document.endswith(f"---\n\n{prose(1)}\n\nPublicidade\n")

    (tmp_path / "markdown/2.md").unlink()
    capsys.readouterr()
    assert main(["suggest-rules", f"{tmp_path}/reports"]) == 0
    printed, said = capsys.readouterr()
    assert tomllib.loads(printed) == {"diario.example": {"drop": []}} and "be read: 1" in said


def test_no_file_is_overwritten(archive, tmp_path, capsys):
    (tmp_path / "mine.toml").write_text("# mine")
    (tmp_path / "link.toml").symlink_to("nowhere")
    for name in ("mine.toml", "link.toml"):
        assert main(["suggest-rules", "--to", f"{tmp_path}/{name}"]) == 1
        assert "never overwritten" in capsys.readouterr().err
    assert outputs(tmp_path) == {"mine.toml": b"# mine"}


def test_nor_is_an_object(archive, settings, monkeypatch):
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    bucket = Bucket(settings, "rules")
    assert [main(["suggest-rules", "--to", f"{bucket.url}/a/b.toml"]) for _ in "12"] == [0, 1]
    assert tomllib.loads(bucket.read("a")["b.toml"].decode()) == RULES


def test_a_folder_with_no_report_is_an_error(tmp_path, capsys):
    assert main(["suggest-rules", str(tmp_path)]) == 1
    assert str(tmp_path) in capsys.readouterr().err
