"""Running another git revision of the project, with this interpreter and its libraries."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCES = ("src", "tasks", "flows")


def unpacked(revision: str, folder: Path) -> dict[str, str]:
    """The environment in which `article-md` is that revision."""
    folder.mkdir()
    tar = subprocess.check_output(["git", "archive", revision, *SOURCES], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=tar, cwd=folder, check=True)
    # Otherwise its first run would pay for the bytecode.
    subprocess.run([sys.executable, "-m", "compileall", "-q", folder], check=True)
    env = os.environ | {"PYTHONPATH": os.pathsep.join(str(folder / name) for name in SOURCES)}
    where = [sys.executable, "-c", "import article_md; print(article_md.__file__)"]
    if not Path(subprocess.check_output(where, env=env, text=True).strip()).is_relative_to(folder):
        sys.exit(f"The installed article-md takes the place of {revision}.")
    return env
