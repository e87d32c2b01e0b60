"""Watching the crawl: how each site's newest crawls compare with its earlier ones."""
