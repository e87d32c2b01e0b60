import csv
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from article_md.model.errors import RunError
from article_md.run.entries import Entries
from article_md.run.parameters import RunParameters
from support.articles import article
from support.seeded import seeded

A, B = "a.json", "São Paulo/b c.json"


def entries(manifest):
    plan = Entries(RunParameters(manifest=str(manifest)))
    plan.read()
    base = f"{manifest if manifest.is_dir() else manifest.parent}/"
    return list(zip(plan.lines, (path.removeprefix(base) for path in plan.inputs), strict=True))


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text", "lines"),
    [
        ("m.txt", f"# list\n\n  {A} \n'{B}'", [3, 4]),
        ("m", f'"./{A}"\nSão Paulo\\b c.json\n', [1, 2]),
        ("m.csv", f'id,path\n1,{A}\n,\n2,"{B}"\n', [2, 4]),
        ("m.CSV", f"Artigos de agosto;;\n\nnota; PATH ;id\nx,y;{A};1\n;{B};2\n", [4, 5]),
        ("m.csv", f'sep=;\n"Path"\n{A}\n# later\n{B}\n', [3, 5]),
        ("m.csv", f"#,path\n1,{A}\n#,path\n2,{B}\n", [2, 4]),
        ("m.csv", f"{A}\n{B}\n", [1, 2]),
        ("m.tsv", f"Path\tnote\n{A}\tok\n{B}\n", [2, 3]),
        ("m.txt", f"note\tpath\n\t{A}\nx\t{B}\n", [2, 3]),
        ("m.json", json.dumps([A, {"Path": B, "x": {"y": 1}}], indent=1), [1, 2]),
        ("m.jsonl", f'{{"path": "{A}"}}\n\n"{B}"\n', [1, 3]),
        ("m.txt", f'{{"path": "{A}"}}\n{{"path": "{B}"}}\n', [1, 2]),
    ],
)
def test_every_form_gives_the_same_entries(tmp_path, name, text, lines, encoding, line_end):
    (tmp_path / name).write_text(text, encoding, newline=line_end)
    assert entries(tmp_path / name) == list(zip(lines, [A, B], strict=True))


@pytest.mark.parametrize("column", ["path", "input_path", "PATH"])
def test_parquet(tmp_path, column):
    pq.write_table(pa.table({"n": [1, 2], column: [A, B]}), tmp_path / "m.parquet")
    assert entries(tmp_path / "m.parquet") == [(1, A), (2, B)]


def test_a_folder_is_sorted_and_skips_what_is_hidden(tmp_path):
    for name in (
        "b.JSON",
        "a/z.json",
        "a.json",
        ".x.json",
        ".git/y.json",
        "c.txt",
        "d.json/e.json",
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    assert entries(tmp_path) == list(
        enumerate(["a.json", "a/z.json", "b.JSON", "d.json/e.json"], 1)
    )


@seeded()
@given(
    names=st.lists(
        st.builds(
            "{}{}.json".format, st.sampled_from("aé#,;|[{"), st.text("aé ,;\"'#|", max_size=6)
        ),
        max_size=4,
    ),
    separator=st.sampled_from(",;\t"),
    columns=st.sampled_from([["path"], ["path", "note"], ["note", "path"]]),
)
def test_whatever_a_csv_writer_saves_reads_back(tmp_path_factory, names, separator, columns):
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, delimiter=separator, extrasaction="ignore")
    writer.writeheader()
    writer.writerows({"path": name, "note": 'a, "b";\nc'} for name in names)
    manifest = tmp_path_factory.mktemp("csv") / "m.csv"
    manifest.write_text(text.getvalue(), "utf-8", newline="")
    assert [path for _, path in entries(manifest)] == names


@pytest.mark.parametrize(
    ("name", "data", "says"),
    [
        ("a.json", json.dumps(article()).encode(), "article-md convert"),
        ("a.json", json.dumps(article(), indent=2).encode(), "article-md convert"),
        ("m.json", b'{"files": ["a.json"]}', "first entry has no path"),
        ("m.jsonl", b'"a.json"\n{"path": }', "line 2, column 10"),
        ("m.csv", b"file,size\na.json,3\n", "no 'path' column"),
        ("m.csv", b"path,Path\na.json,b.json\n", "more than one"),
        ("m.csv", b'path,note\n"a.json,x\nb.json,y\n', "quotes"),
        ("m.txt", "São.json".encode("cp1252"), "Save it as UTF-8"),
        ("m.xlsx", b"PK\x03\x04....", "spreadsheet"),
        ("m.parquet", b"a.json, which is not Parquet", "Parquet"),
    ],
)
def test_a_wrong_file_gets_a_message(tmp_path, name, data, says):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(RunError, match=says):
        entries(tmp_path / name)


def test_a_csv_may_hold_whole_articles_in_another_column(tmp_path):
    (tmp_path / "m.csv").write_text(f"path,text\n{A},{'x' * 200_000}\n")
    assert entries(tmp_path / "m.csv") == [(2, A)]
