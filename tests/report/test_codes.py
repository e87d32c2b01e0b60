"""The report page explains every code that the product can give."""

import ast
import re

from article_md.archive.schema import SCHEMAS
from article_md.metadata.priority import RULES
from article_md.model.codes import DOUBTS, ERRORS, MEANINGS, NOTES
from article_md.model.errors import REMEDIES
from support.articles import ROOT

CODE = re.compile(r"[a-z]+(_[a-z]+)+")
FAMILY = re.compile(r"(tidy|curate|doubtful)_\w+|\w+_changed|truncated|not_an_article")


def warnings_in(source):
    """Texts that belong to a family of codes, or look like one in a statement about warnings."""
    for statement in ast.walk(ast.parse(source)):
        if not isinstance(statement, ast.stmt) or hasattr(statement, "body"):
            continue
        shape = CODE if re.search("warning|InvalidError|SHARED", ast.unparse(statement)) else FAMILY
        for node in ast.walk(statement):
            if isinstance(node, ast.Constant) and shape.fullmatch(str(node.value)):
                yield node.value


def test_every_error_is_explained():
    assert ERRORS.keys() == REMEDIES.keys()


def test_the_warnings_that_are_explained_are_those_of_the_source():
    package = ROOT / "src/article_md"
    sources = set(package.rglob("*.py")) - {
        *package.glob("views/**/*.py"),
        *package.glob("review/*.py"),
    }
    given = {code for path in sources for code in warnings_in(path.read_text("utf-8"))}
    given -= ERRORS.keys()
    given -= {name for schema in SCHEMAS.values() for name in schema.names}
    given |= {f"{editing}_{field}" for editing in ("tidy", "curate") for field in RULES}
    assert given == DOUBTS.keys() | NOTES.keys()


def test_every_warning_in_the_manual_is_explained():
    table = (ROOT / "docs/codes.md").read_text("utf-8").partition("## Warning codes")[2]
    first_cells = re.findall(r"^\|([^|]+)", table.partition("\n#")[0], re.MULTILINE)
    codes = re.findall(r"`(\w+)`", " ".join(first_cells))
    assert codes and set(codes) <= MEANINGS.keys()
