"""The archive's promise: a run never loses text that nobody asked it to delete.

It goes by what is seen before and after each run, and owes nothing to the model's predictions.
"""

from typing import NamedTuple

from support.crawls import Text, text_in
from support.records import Known


class Seen(NamedTuple):
    files: dict[str, bytes]
    versions: set[Text]
    catalog: dict[str, Known]

    @property
    def texts(self):
        return self.versions | {text_in(file) for file in self.files.values() if file}

    @property
    def documents(self):
        """The page of each."""
        return {name: known.page for name, known in self.catalog.items() if known.sha256}


class Ledger:
    """A request outlasts its run, since a kill or a backup may leave the file to a later one."""

    def __init__(self, documents):
        self._documents = documents  # by digest
        self._condemned = set()  # names whose documents were to be pruned or taken down
        self._asked = set()  # the texts that stood there, each with its name
        self._pages = {}  # of the edits that no longer name their source

    def lost(self, run, before, after, has_ended, made=()):
        """The texts that a run has lost unasked. It `made` some that were not there before."""
        is_pruning = run.prune and run.only is None
        pruned = {n for n in before.documents if is_pruning and n not in run.inputs}
        excluded = {n for n, page in before.documents.items() if page in run.excluded}
        edits = before.documents.keys() & before.files.keys()
        self._pages |= {text_in(before.files[n]): before.documents[n] for n in edits}
        self._condemned |= pruned | excluded
        recorded = {  # its file may be missing now, and come back with a backup
            (name, document.crawl.text)
            for name in before.documents
            for document in self._documents[before.catalog[name].sha256]
        }
        standing = {(name, text_in(file)) for name, file in before.files.items()}
        self._asked |= {item for item in standing if item[0] in excluded}  # edits too

        staying = after.documents.keys() - (() if has_ended else pruned)
        # With no document, a gone input may still get one back, which is pruned at once.
        gone = {known.page for n, known in before.catalog.items() if n not in run.inputs}
        ended = gone - {None, *(after.documents[n] for n in staying)} if is_pruning else set()
        deleted = self._condemned - after.documents.keys() - after.files.keys()
        self._asked |= {
            item for item in standing | recorded if item[0] in deleted and _is_unedited(item[1])
        }
        asked = {text for _, text in standing & self._asked}
        self._condemned -= after.documents.keys() - pruned - excluded

        held = {text.body for text in after.texts}
        return {
            text
            for text in before.texts.union(made) - asked
            if text.body not in held
            and (text.page or self._pages.get(text)) not in ended | run.excluded
        }


def _is_unedited(text):
    return text.page and "\n" not in text.body
