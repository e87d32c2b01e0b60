"""Suggesting site rules: what recurs across a site's articles, and so is not the article."""
