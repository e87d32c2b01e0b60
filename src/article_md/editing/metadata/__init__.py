"""Metadata under `--tidy`, which cleans each value, and `--curate`, which weighs them all."""
