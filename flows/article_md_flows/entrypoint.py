"""The flow for deployments, whose form has the common parameters first.

Prefect lays a form out in the order of the signature, which callers of
`article_md_flows.convert.convert_articles` rely on. A deployment passes everything by name.
"""

from dataclasses import fields

from article_md.model.options import Options
from article_md.run.watcher import Watcher
from article_md_flows.convert import flow_for

_FIRST = [
    *("manifest", "paths", "only_failed", "dry_run", "force"),
    *(option.name for option in fields(Options) if option.name != "keep_field"),
    *("limit", "output_dir", "report_dir", "input_root", "min_files", "max_failure_rate"),
    *("prune", "max_prune_rate", "newest_per_url"),
]

convert_articles = flow_for(Watcher(), _FIRST)
convert_articles.__module__ = __name__  # where a served run imports it from
