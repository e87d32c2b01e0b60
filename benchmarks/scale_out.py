"""Two Dask workers against two local ones, and S3 with 20 ms added against S3 with none.

Set S3_PORT to use an S3 server of your own on 127.0.0.1, which takes any credentials, in place
of moto's.
"""

import os
from contextlib import nullcontext
from pathlib import Path
from urllib.parse import urlsplit

from common import arguments, run_command, scratch, spread, timed, workload
from support.articles import outputs
from support.bucket import Bucket
from support.proxy import proxy
from support.servers import DaskCluster, clean_env, prefect_server, s3_server, s3_settings


def dask(source: Path, folder: Path, rounds: int) -> None:
    """No cluster is up during a local run. A new cluster's first run includes its imports."""
    ratios: dict[str, list[float]] = {"first": [], "later": []}
    with prefect_server(folder / "prefect") as env:
        for number in range(rounds):
            local = timed(*run_command(source, folder / f"local-{number}", "--workers", 2), env=env)
            with DaskCluster(env, folder) as cluster:
                cluster.add_workers(2)
                for run, found in ratios.items():
                    command = run_command(source, folder / f"{run}-{number}")
                    found.append(
                        timed(*command, "--dask-address", cluster.address, env=env) / local
                    )
    for run, found in ratios.items():
        print(f"Dask, a cluster's {run} run, against local: {spread(found)}")


def s3(source: Path) -> None:
    own = os.environ.get("S3_PORT")
    with nullcontext(s3_settings(own)) if own else s3_server() as settings:
        bucket = Bucket(settings, f"benchmark-{os.getpid()}")
        bucket.upload({n: data for n, data in outputs(source).items() if n[0] != "."}, "in")
        seconds = []
        for delay in (0, 0.02):
            with proxy(urlsplit(settings["AWS_ENDPOINT_URL"]).port, delay) as port:
                command = run_command(f"{bucket.url}/in", f"{bucket.url}/{delay}", "--no-prefect")
                seconds.append(timed(*command, env=clean_env(**s3_settings(port))))
    print(
        f"S3 {seconds[0]:.1f} s, with 20 ms added {seconds[1]:.1f} s: {seconds[1] / seconds[0]:.2f}"
    )


def main() -> None:
    options = arguments(__doc__, files=20_000, objects=2_000, rounds=3)
    articles = sorted(options.articles.glob("*.json"))
    with scratch() as folder:
        if options.files:
            dask(workload(articles, options.files, folder / "files"), folder, options.rounds)
        if options.objects:
            s3(workload(articles, options.objects, folder / "objects"))


if __name__ == "__main__":
    main()
