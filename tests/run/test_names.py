import os

from support.articles import article, last_run, outputs, save
from support.cli import run_here


def run_list(folder, paths, *flags):
    (folder / "in").mkdir(exist_ok=True)
    (folder / "in" / "list.txt").write_text("\n".join(map(str, paths)), "utf-8")
    run_here(folder, *flags, manifest="in/list.txt")
    return [row["error_code"] or row["status"] for row in last_run(folder / "reports")[1]]


def test_names_mirror_the_input_and_never_leave_the_output_folder(tmp_path):
    longest = "é" * 125 + ".json"
    for name in ("in/x/a.json", "out.json", f"in/{longest}", "far/deep/b.json", "far/c.json"):
        save(tmp_path / name)
    (tmp_path / "in" / "link").symlink_to(tmp_path / "far" / "deep")
    paths = ["x/a.json", "../out.json", longest, "link/b.json", "link/../c.json"]
    assert run_list(tmp_path, paths) == ["converted"] * 5
    mirror = str(tmp_path).lstrip("/")
    expected = {
        "x/a.md",
        f"{mirror}/out.md",
        f"{longest[:-5]}.md",
        "link/b.md",
        f"{mirror}/far/c.md",
    }
    assert set(outputs(tmp_path / "markdown")) == expected


def test_the_input_root_sets_the_names(tmp_path):
    save(tmp_path / "in/x/a.json")
    run_list(tmp_path, ["x/a.json"], "--input-root", ".")
    assert list(outputs(tmp_path / "markdown")) == ["in/x/a.md"]


def test_repeats_and_rival_names(tmp_path):
    save(tmp_path / "in/a.json", article("<p>Primeiro.</p>"))
    for name in ("A.json", "a.txt"):
        save(tmp_path / "in" / name, article("<p>Outro.</p>"))
    paths = ["a.json", "./x/../a.json", "A.json", "a.txt", "a.txt"]
    collision = "output_collision"
    assert run_list(tmp_path, paths) == [
        "converted",
        "duplicate",
        collision,
        collision,
        "duplicate",
    ]
    assert run_list(tmp_path, paths, "--only-failed") == [collision, collision]
    [(name, data)] = outputs(tmp_path / "markdown").items()
    assert name == "a.md" and data.endswith(b"Primeiro.\n")


def test_no_input_is_overwritten(tmp_path):
    save(tmp_path / "in/a.json")
    original = save(tmp_path / "in/a.md").read_bytes()
    assert run_list(tmp_path, ["a.json", "a.md"], "--output-dir", "in") == ["output_collision"] * 2
    assert (tmp_path / "in/a.md").read_bytes() == original


def test_links_in_the_output_folder_are_not_written_through(tmp_path):
    for name in ("in/x/a.json", "in/b.json", "elsewhere/b.md"):
        save(tmp_path / name)
    (tmp_path / "markdown").mkdir()
    (tmp_path / "markdown/x").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "markdown/b.md").symlink_to(tmp_path / "elsewhere/b.md")
    before = outputs(tmp_path / "elsewhere")
    assert run_list(tmp_path, ["x/a.json", "b.json"]) == ["write_error", "output_taken"]
    assert run_list(tmp_path, ["b.json"], "--overwrite") == ["converted"]
    assert outputs(tmp_path / "elsewhere") == before


def test_a_name_that_is_not_utf8_is_converted_and_reported(tmp_path):
    save(tmp_path / "in" / os.fsdecode(b"S\xe3o.json"))
    for status in ("converted", "unchanged"):
        assert run_here(tmp_path).returncode == 0
        assert [row["status"] for row in last_run(tmp_path / "reports")[1]] == [status]
