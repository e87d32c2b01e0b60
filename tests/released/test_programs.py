"""A program that was written against a release still runs, and prints what it did then."""

import subprocess
import sys
from pathlib import Path

import pytest

PROGRAMS = sorted(Path(__file__).parent.glob("program_*.py"))


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_it_runs_unchanged(program, plain_server, tmp_path):
    command = [sys.executable, program]
    done = subprocess.run(command, cwd=tmp_path, env=plain_server, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout == program.with_suffix(".txt").read_text()
