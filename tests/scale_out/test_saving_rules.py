"""An editor's decision, in a rules file on S3."""

import os

from article_md.options.rules_editing import Change, save_changes
from support.bucket import Bucket


def test_rules_in_a_bucket_are_saved_too(settings, monkeypatch):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    bucket = Bucket(settings, "edited-rules")
    bucket.upload({"rules.toml": b"# Mine\n"}, "etc")
    save_changes(f"{bucket.url}/etc/rules.toml", [Change("a.example", "exclude", "set", True)])
    assert bucket.read("etc")["rules.toml"].startswith(b'# Mine\n\n["a.example"]\nexclude = true')
