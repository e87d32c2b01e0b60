"""Which changes to the package give the converter another version."""

import runpy
import shutil
from pathlib import Path

import pytest

import article_md
from article_md.version import converter_version


@pytest.fixture
def package(tmp_path):
    original = Path(article_md.__file__).parent
    return shutil.copytree(original, tmp_path / "copy", ignore=shutil.ignore_patterns("*.pyc"))


def version_of(package):
    return runpy.run_path(str(package / "version.py"))["converter_version"]()


@pytest.mark.parametrize(
    ("name", "shapes_documents"),
    [
        ("stages.py", True),
        ("body/html/links.py", True),
        ("model/codes.py", True),
        ("run/parameters.py", False),
        ("storage/s3.py", False),
    ],
)
def test_only_a_file_that_shapes_documents_changes_the_version(package, name, shapes_documents):
    file = package / name
    file.write_bytes(file.read_bytes() + b"CHANGED = True\n")
    assert (version_of(package) != converter_version()) == shapes_documents


def test_line_ends_do_not_change_the_version(package):
    for file in package.rglob("*.py"):
        file.write_text(file.read_text("utf-8"), "utf-8", newline="\r\n")
    assert version_of(package) == converter_version()
