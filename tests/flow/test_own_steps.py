"""A user's own step gives the same documents in every mode, and shows in Prefect."""

from support.articles import EXAMPLES, article, outputs, save
from support.cli import article_md
from support.prefect_api import finished_tasks
from support.servers import DaskCluster

HIDE = f"{EXAMPLES}/steps/privacy.py:hide_phones"


def test_a_step_runs_in_both_task_modes_and_on_dask(server, run_flow, tmp_path):
    save(tmp_path / "in/a.json", article("<p>Ligue para (11) 5550-0199.</p>"))
    run = run_flow("in", step=[HIDE], output_dir="per-file")
    assert "a.json: step privacy.py:hide_phones" in finished_tasks(server, run, 10)
    run_flow("in", step=[HIDE], output_dir="chunked", task_mode="chunked")
    with DaskCluster(server, tmp_path) as cluster:
        cluster.add_workers(1)
        flags = "--no-prefect", "--dask-address", cluster.address, "--output-dir", "dask"
        article_md("run", "in", "--step", HIDE, *flags, cwd=tmp_path, env=server, fresh=True)
    for mode in ("per-file", "chunked", "dask"):
        assert outputs(tmp_path / mode)["a.md"].endswith(b"Ligue para (number hidden).\n")
