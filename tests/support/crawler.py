"""Crawls of one page, for an archive that keeps the newest."""

from support.articles import prose

NEWEST = {"newest_per_url": True}


class Crawler:
    """It saves each crawl of one page under one name, or under a new one, and runs."""

    def __init__(self, archive, is_one_name):
        self.archive, self.is_one_name, self._visits = archive, is_one_name, 0

    def save(self, words=400, day=None, story="ponte", ending="", is_doubtful=False):
        self._visits += 1
        keys = {"crawled_at": f"2026-03-{day or self._visits:02d}T08:00:00Z"}
        if is_doubtful:  # another extractor has far more
            keys["trafilatura"] = {"markdown": prose("menu", 5 * words)}
        self.name = "a" if self.is_one_name else f"a{self._visits}"
        self.archive.story(self.name, "ponte", story, words, ending, **keys)

    def visit(self, *arguments, flags=(), **keywords):
        """Returns the crawl's row of the report."""
        self.save(*arguments, **keywords)
        return self.archive.rows(self.archive.run(**NEWEST, **dict(flags)))[self.name]

    def live(self):
        [record] = self.archive.feed()[0].values()
        assert len(self.archive.documents()) == 1
        return record

    def held_back_as(self, code):
        return ("rejected", code) if self.is_one_name else ("superseded", None)
