"""Turning saved pages and WARC files into article files."""
