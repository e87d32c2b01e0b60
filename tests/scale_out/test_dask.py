import shutil
import signal
import sys
from functools import partial
from pathlib import Path

import pytest

import article_md as package
from support.archive import Archive
from support.articles import EXAMPLES, comparable, last_run, outputs, save, save_many
from support.bucket import Bucket
from support.cli import article_md, run_here, start_run, wait_for_outputs, with_faults
from support.prefect_api import finished_tasks
from support.servers import DaskCluster, clean_env, free_port, kill_group, wait_for


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, settings):
    folder = tmp_path_factory.mktemp("dask")
    env = clean_env(
        PREFECT_HOME=folder / "home", DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES=1, **settings
    )
    with DaskCluster(with_faults(env, delay=0.03), folder) as cluster:
        cluster.add_workers(2)
        yield cluster


def results(folder):
    return outputs(folder / "markdown"), comparable(last_run(folder / "reports")[1])


def test_the_flow_on_a_cluster_and_a_bucket_gives_the_same_as_a_local_run(
    cluster, settings, plain_server, tmp_path
):
    bucket = Bucket(settings, "archive")
    bucket.upload(outputs(EXAMPLES), "in")
    flags = ["--output-dir", f"{bucket.url}/markdown", "--dask-address", cluster.address]
    done = article_md(
        "run", f"{bucket.url}/in/manifest.txt", *flags, cwd=tmp_path, env=plain_server | settings
    )
    assert (done.returncode, done.stderr) == (0, "")
    run, rows = last_run(tmp_path / "reports")
    assert finished_tasks(plain_server, run["flow_run_id"], 4)

    run_here(tmp_path, manifest=EXAMPLES / "manifest.txt")
    assert (bucket.documents(), comparable(rows)) == results(tmp_path)


def test_the_flow_on_a_cluster_prunes_and_keeps_the_newest_crawl(cluster, plain_server, tmp_path):
    archive = Archive(tmp_path).fill(3)
    archive.run(newest_per_url=True)
    archive.remove("01")
    archive.add("recrawl", "00", "Segunda versão")
    flags = ["--prune", "--max-prune-rate", 0.5, "--newest-per-url", "--dask-address"]
    done = article_md("run", "in", *flags, cluster.address, cwd=tmp_path, env=plain_server)
    assert (done.returncode, archive.documents()) == (0, {"02", "recrawl"})


def test_a_poison_file_fails_alone(cluster, tmp_path):
    save(save_many(tmp_path / "in", 20) / "0-poison.json")
    run_here(tmp_path, "--dask-address", cluster.address, "--retries", 1)
    assert [row["error_code"] for row in last_run(tmp_path / "reports")[1]] == [
        "worker_died",
        *[None] * 20,
    ]


def test_a_file_that_kills_the_dask_workers_themselves_fails_alone(cluster, tmp_path):
    save(save_many(tmp_path / "in", 4) / "0-kills-host.json")
    run_here(tmp_path, "--dask-address", cluster.address)
    assert [row["error_code"] for row in last_run(tmp_path / "reports")[1]] == [
        "worker_died",
        *[None] * 4,
    ]


def test_a_stopped_run_reports_every_entry(cluster, tmp_path):
    save_many(tmp_path / "in", 600)
    with start_run(
        tmp_path, clean_env(), "--no-prefect", "--dask-address", cluster.address
    ) as process:
        wait_for_outputs(tmp_path)
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 130
    run, rows = last_run(tmp_path / "reports")
    assert len(rows) == 600 and run["converted"] and run["cancelled"]


def test_a_killed_runs_workers_stop_and_its_documents_can_be_pruned(cluster, tmp_path):
    import distributed

    save_many(tmp_path / "in", 600)
    with start_run(tmp_path, clean_env(), "--no-prefect", "--dask-address", cluster.address):
        wait_for_outputs(tmp_path)
    with distributed.Client(cluster.address, set_as_default=False) as client:
        busy = partial(client.run, lambda dask_worker: dask_worker.state.executing_count)
        wait_for(lambda: not any(busy().values()), "the workers to stop")
    assert len(list(tmp_path.glob("markdown/*.md"))) < 150

    for path in tmp_path.glob("in/*"):
        path.unlink()
    save(tmp_path / "in/new.json")
    assert run_here(tmp_path, "--prune", "--max-prune-rate", 1).returncode == 0
    assert list(outputs(tmp_path / "markdown")) == ["new.md"]


def test_a_lost_worker_loses_no_file_and_repeats_no_row(cluster, tmp_path):
    save_many(tmp_path / "in", 150)
    with start_run(
        tmp_path, clean_env(), "--no-prefect", "--dask-address", cluster.address
    ) as process:
        wait_for_outputs(tmp_path, 20)
        kill_group(cluster.workers.pop())
        assert process.wait(120) == 0
    found = results(tmp_path)
    run_here(tmp_path, "--output-dir", "local")
    assert found == (outputs(tmp_path / "local"), results(tmp_path)[1])


def test_a_worker_with_another_converter_is_refused(cluster, tmp_path):
    other = shutil.copytree(Path(package.__file__).parent, tmp_path / "other/article_md")
    with open(other / "stages.py", "a") as source:
        source.write("ANOTHER_RELEASE = True\n")
    cluster.add_workers(1, PYTHONPATH=str(other.parent))
    save(tmp_path / "in/a.json")
    done = run_here(tmp_path, "--dask-address", cluster.address)
    kill_group(cluster.workers.pop())
    assert done.returncode == 1 and "has converter" in done.stderr
    assert [row["status"] for row in last_run(tmp_path / "reports")[1]] == ["cancelled"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs a path that differs between processes")
def test_a_worker_that_cannot_see_the_files_is_refused(cluster, tmp_path):
    save(tmp_path / "in/a.json")
    done = run_here(tmp_path, "--dask-address", cluster.address, manifest="/proc/self/cwd/in")
    assert done.returncode == 1 and "cannot read" in done.stderr


def test_a_scheduler_that_does_not_answer_is_named(tmp_path):
    save(tmp_path / "in/a.json")
    done = run_here(tmp_path, "--dask-address", f"tcp://127.0.0.1:{free_port()}")
    assert done.returncode == 1 and "No Dask scheduler answers" in done.stderr


def test_a_tls_address_with_no_settings_is_explained(tmp_path):
    save(tmp_path / "in/a.json")
    done = run_here(tmp_path, "--dask-address", f"tls://127.0.0.1:{free_port()}")
    assert done.returncode == 1 and "needs TLS settings" in done.stderr


def test_a_cluster_with_no_workers_yet_gets_the_work_that_would_start_them(tmp_path):
    import distributed

    save_many(tmp_path / "in", 3)
    with (
        DaskCluster(clean_env(), tmp_path) as empty,
        distributed.Client(empty.address, set_as_default=False) as client,
        start_run(tmp_path, clean_env(), "--no-prefect", "--dask-address", empty.address) as run,
    ):
        wait_for(lambda: client.sync(client.scheduler.adaptive_target), "a call for workers")
        empty.add_workers(1)
        assert run.wait(120) == 0
    assert len(outputs(tmp_path / "markdown")) == 3
