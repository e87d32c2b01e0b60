"""`--step`: the user's own code on each article."""

import json
from pathlib import Path

import pytest

from article_md import ArticleError, Options, convert_article, load_options
from support.archive import SITE, Archive, counts, mentions, message
from support.articles import EXAMPLES, article, save
from support.cli import article_md

HIDE = f"{EXAMPLES}/steps/privacy.py:hide_phones"
PHONE = "+55 11 5550-0199"
WITH_PHONE = article(f"<p>Ligue para {PHONE} hoje.</p>", title=f"Achados: {PHONE}")


@pytest.fixture
def step(tmp_path):
    """Saves a step with this body, and gives its name."""

    def save_step(body, top=""):
        (tmp_path / "own.py").write_text(f"{top}\ndef change(draft):\n    {body}\n")
        return f"{tmp_path}/own.py:change"

    return save_step


def stepped(*steps, data=None):
    return convert_article(data or article(), Options(step=steps))


def test_steps_change_a_draft_in_place_or_return_another_in_their_order(step):
    code = (
        f'return replace(draft, body=draft.body + "\\r\\n\\r\\nOu {PHONE}.", fields={{"a": "b"}})'
    )
    document = stepped(step(code, "from dataclasses import replace"), HIDE, data=WITH_PHONE)
    assert document.markdown.endswith("para (number hidden) hoje.\n\nOu (number hidden).\n")
    assert (document.metadata.title, document.fields) == ("Achados: (number hidden)", {"a": "b"})
    assert document.version == convert_article(WITH_PHONE).version


def test_a_value_from_a_step_cannot_break_the_header(step):
    document = stepped(step('draft.metadata.title = "Um\\n# dois <b>"'))
    assert document.markdown.startswith("# Um # dois \\<b")


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("1 / 0", "ZeroDivisionError at line 3"),
        ("raise SystemExit(3)", "SystemExit"),
        ("return draft.body", "not a str"),
        ("draft.body = None", "body"),
        ('draft.body = " "', "no body"),
        ('draft.body = "\\ud800"', "surrogate"),
        ('draft.metadata.authors = "Ana"', "authors"),
        ('draft.fields["n"] = 3', "fields"),
        ('draft.metadata.publish_date = "ontem"', "ontem"),
        ('draft.metadata.original_url += "x"', "original_url"),
    ],
)
def test_a_step_that_raises_or_spoils_its_draft_fails_by_name(step, code, cause):
    with pytest.raises(ArticleError, match=f"own.py:change .*{cause}") as raised:
        stepped(step(code))
    assert raised.value.code == "step_failed"


def test_a_wrong_name_says_what_is_wrong(step, tmp_path):
    wrong = {
        "privacy.py": "does not name a function",
        f"{tmp_path}/absent.py:change": "No such file",
        "no_such_module.inner:change": "Cannot find the step's module",
        HIDE + "x": "no function hide_phonesx. It has hide_phones",
        step("pass", "import no_such_module"): "ModuleNotFoundError at line 1",
    }
    for name, cause in wrong.items():
        with pytest.raises(ValueError, match=cause):
            load_options(Options(step=(name,)))


def test_an_installed_module_can_import_its_neighbours(tmp_path, monkeypatch):
    (package := tmp_path / "desk_steps").mkdir()
    (package / "__init__.py").write_text('TAG = "mesa"')
    (package / "tags.py").write_text("from . import TAG\ndef add(d): d.metadata.tags.append(TAG)")
    monkeypatch.syspath_prepend(tmp_path)
    assert stepped("desk_steps.tags:add").metadata.tags == ["mesa"]


@pytest.mark.parametrize(
    "text", ["Em 2026-08-20, 1.250.000 pessoas.", "Subiu +12,5% (2026), a 3-1."]
)
def test_the_example_spares_other_numbers(text):
    assert "hidden" not in stepped(HIDE, data=article(f"<p>{text}</p>")).markdown


def test_nothing_that_a_run_stores_tells_what_a_step_removed(tmp_path, step):
    archive = Archive(tmp_path)
    save(archive.inputs / "a.json", WITH_PHONE)
    save(archive.inputs / "fails.json", WITH_PHONE | {"crawled_url": f"{SITE}/fails"})
    steps = (step('assert "fails" not in draft.metadata.original_url'), HIDE)
    rows = archive.rows(archive.run(step=steps, newest_per_url=True))
    assert (rows["fails"]["error_code"], rows["fails"]["stage"]) == ("step_failed", "step")
    assert "hidden" in archive.feed()[0]["a"]["text"] and "5550" not in str(archive.feed()[0])
    assert not mentions(archive.reports, PHONE) and PHONE not in archive.text("a")


def test_editing_a_step_makes_documents_again_and_leaving_it_out_stops_a_run(tmp_path, step):
    archive = Archive(tmp_path).fill(2)
    name = step('draft.body += " Um."')
    assert counts(archive.run(step=(name,))) == {"converted": 2}
    assert counts(archive.run(step=(name,))) == {"unchanged": 2}
    assert counts(archive.run(step=(step('draft.body += " Dois."'),))) == {"converted": 2}
    assert "--step own.py:change" in message(archive.run())
    assert archive.text("00").endswith("Dois.\n")


def test_a_step_that_hangs_fails_its_file_alone(tmp_path, step):
    archive = Archive(tmp_path).fill(2)
    name = step('while draft.metadata.original_url.endswith("00"): time.sleep(1)', "import time")
    rows = archive.rows(archive.run(step=(name,), file_timeout=3))
    assert [(rows[n]["error_code"], rows[n]["stage"]) for n in ("00", "01")] == [
        ("timeout", "step"),
        (None, "write"),
    ]


def test_the_settings_name_a_step_from_their_folder_and_its_prints_stay_apart(tmp_path, step):
    step('print("seen"); draft.metadata.tags = ["mesa"]', 'print("loaded")')
    save(tmp_path / "in/a.json")
    (tmp_path / "article-md.toml").write_text('manifest = "in"\nstep = ["own.py:change"]')
    (elsewhere := tmp_path / "elsewhere").mkdir()
    settings = ["--config", tmp_path / "article-md.toml"]
    done = article_md("run", *settings, "--no-prefect", "--json", cwd=elsewhere, fresh=True)
    assert json.loads(done.stdout)["converted"] == 1
    words = "convert", "../in/a.json", "-o", "-", "--explain", *settings
    done = article_md(*words, cwd=elsewhere, fresh=True)
    assert done.stdout == Path(tmp_path / "markdown/a.md").read_text("utf-8")
    assert "step own.py:change: changed tags" in done.stderr
