"""Starting and stopping `review`, whom it answers, and what it does with a faulty request."""

import signal
import socket

import psutil
import pytest

from support.articles import EXAMPLES, prose
from support.reviewing import COMMENT, SETTINGS, Project
from support.servers import kill_group


def small_project(folder):
    project = Project(folder)
    project.crawl("a")
    project.crawl("b")
    project.night()
    return project


@pytest.fixture
def project(tmp_path):
    return small_project(tmp_path)


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    project = small_project(tmp_path_factory.mktemp("review"))
    with project.review() as app:
        yield project, app


@pytest.fixture
def app(shared):
    """For requests that must change nothing."""
    project, app = shared
    yield app
    assert project.rules.read_text() == COMMENT


def test_it_listens_on_loopback_alone(app):
    sockets = psutil.Process(app.process.pid).net_connections()
    assert [each.laddr.ip for each in sockets if each.status == "LISTEN"] == ["127.0.0.1"]


@pytest.mark.parametrize("token", ["", "wrong", "é"])
def test_it_answers_nobody_without_the_token(app, token):
    for answer in (app.get(token=token), app.retitle("a", "New", token=token)):
        assert answer.status_code == 403 and "Story" not in answer.text


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "other.example", "Origin": "http://other.example"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_it_answers_no_other_site_even_with_the_token(app, headers):
    assert app.get(headers=headers).status_code == 403
    assert app.retitle("a", "New", headers=headers).status_code == 403


def test_a_page_may_load_nothing_and_keeps_its_address_from_other_sites(app):
    headers = app.get(headers={"Origin": app.origin}).headers
    assert headers["content-security-policy"].startswith("default-src 'none';")
    assert headers["referrer-policy"] == "same-origin"


@pytest.mark.parametrize(
    ("form", "status"),
    [
        ({}, 409),
        ({"action": "approve"}, 409),
        ({"action": "undo"}, 409),
        ({"action": "undo_last", "number": "9"}, 409),
        ({"action": "accept_suggestion", "host": "no host", "opening": "Ad"}, 409),
        ({"action": "approve", "name": "missing.json", "version": "0" * 12}, 404),
        ({"action": "approve", "name": "a.json"}, 409),
        ({"action": "dismiss", "name": "a.json", "version": "latest"}, 409),
        ({"action": "correct", "name": "a.json", "title": "New"}, 409),
        ({"action": "use_extractor", "name": "a.json", "extractor": "x", "form_page": "x"}, 422),
    ],
)
def test_a_faulty_form_is_refused(app, form, status):
    assert app.decide(**form).status_code == status


def test_rules_that_a_hand_edit_broke_are_named_and_left_alone(shared, app):
    rules = shared[0].rules
    rules.write_text(f"{COMMENT}oops")
    answer, left = app.retitle("a", "New"), rules.read_text()
    rules.write_text(COMMENT)
    assert "rules.toml, line 2" in answer.text and left == f"{COMMENT}oops"
    assert app.get().status_code == 200


def test_a_decision_outlasts_a_kill_and_is_no_night_in_the_report(project):
    night = project.table("runs")[0]["run_id"]
    with project.review() as app, project.held_by_a_run():
        assert "Saved." in app.retitle("a", "Saved in time").text
        kill_group(app.process)
    assert "Saved in time" not in project.text("a")
    with project.review() as app:
        app.settle()
        assert "Saved in time" in project.text("a")
        app.process.send_signal(signal.SIGTERM)
        assert app.process.wait(60) == 130
    small_runs = [run["run_id"] for run in project.table("runs") if run["is_review"]]
    report = project.command("report").stdout
    assert small_runs and night in report and not any(run in report for run in small_runs)
    project.assert_that_a_night_changes_nothing()


def test_a_project_that_has_moved_is_reviewed_where_it_now_is(tmp_path):
    (tmp_path / "old").mkdir()
    small_project(tmp_path / "old")
    project = Project((tmp_path / "old").rename(tmp_path / "new"))
    with project.review() as app:
        for name in "ab":
            app.retitle(name, "Moved")
            app.settle()
    assert all("# Moved" in project.text(name) for name in "ab")
    assert not (tmp_path / "old").exists()


def test_approving_an_edited_document_fails_no_night(project):
    (project.output / "a.md").write_text(project.text("a") + "\nBy hand.\n")
    project.rules.write_text(
        f'["https://example.org/a"]\napproved = "{project.entry("a")["version"]}"'
    )
    assert project.night().run["state"] == "Completed"
    assert project.entry("a")["verdict"] == "ready"


def test_settings_without_a_rules_file_are_told_what_to_add(tmp_path):
    project = Project(tmp_path)
    (tmp_path / "article-md.toml").write_text('manifest = "in"')
    project.crawl("a")
    project.run()
    done = project.command("review", "--no-browser")
    assert done.returncode == 1 and 'site_rules = "rules.toml"' in done.stderr


def test_a_port_in_use_is_named(project):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = project.command("review", "--no-browser", "--port", port)
    assert done.returncode == 1 and f"Cannot listen on port {port}" in done.stderr


def test_it_runs_the_step_that_the_settings_name_and_no_other(tmp_path):
    project, step = Project(tmp_path), f"{EXAMPLES}/steps/privacy.py:hide_phones"
    project.crawl("a", "Ligue para (11) 5550-0199.")
    project.run(newest_per_url=True, site_rules=str(project.rules), step=(step,))
    assert "privacy.py:hide_phones. Name it as `step`" in project.command("review").stderr
    (tmp_path / "article-md.toml").write_text(f'{SETTINGS}step = ["{step}"]')
    with project.review() as app:
        page = app.retitle("a", "Achados").text
    assert project.text("a").startswith("# Achados")
    assert "number hidden" in page and "0199" not in page + project.text("a")


def test_a_takedown_names_the_copies_that_stay(tmp_path):
    project, clauses = Project(tmp_path), [prose(number, 8) for number in range(12)]
    project.crawl("a", *clauses)
    project.crawl("copy", *clauses, url="https://other.example/a")
    project.night()
    with project.review() as app:
        page = app.decide(action="take_down", name="a.json").text
    assert "unless you exclude them: https://other.example/a" in page
