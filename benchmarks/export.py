"""Peak memory of `export`, on an archive and on one a tenth of its size."""

from common import ARTICLE_MD, arguments, by_size, run_command, scratch, timed, workload
from memory import watch
from support.servers import clean_env


def main() -> None:
    options = arguments(__doc__, files=200_000)
    for count in (options.files // 10, options.files):
        with scratch() as folder:
            source = workload(by_size(options.articles)[40:200], count, folder / "in")
            timed(*run_command(source, folder, "--no-prefect", "--max-failure-rate", 1))
            for name in ("all.parquet", "all.jsonl.gz"):
                command = [ARTICLE_MD, "export", folder / "reports", "--to", folder / name]
                print(f"{count:,} files to {name}: {watch(command, clean_env())}", flush=True)


if __name__ == "__main__":
    main()
