"""What happens to an archive, night after night.

Hypothesis chooses each step's rule and a seed, and the details follow from the seed. A run takes
a third of a second, and in so few examples Hypothesis's own values would all be the simplest.
"""

import shutil
import signal
import tempfile
from itertools import count
from random import Random

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from support.checked_runs import NAMES
from support.nights import FOR_PEOPLE, PAGES, Nights

_OPTIONS = {"newest_per_url": True, "template": "english"}
_KINDS = ("whole", "whole", "whole", "whole", "amp", "paywalled", "paywalled", "error", "broken")
_MOVES = ("inputs", "output", "all", "all to another disk")
_IN_MID_RUN = ("export", "export", "run_other_archive", "run_that_must_wait")
_RECORDS = ("log", "log", "catalog", "past", "folders")
MOST_WRITES = 35  # about as many as a busy run makes

seeds = st.integers(0, 2**32)


class Machine(RuleBasedStateMachine):
    """Each rule is a day's events and then a run."""

    nights_type = Nights

    def __init__(self, launchers, name):
        super().__init__()
        self.nights = self.nights_type(tempfile.mkdtemp(prefix="article-md-"), launchers)
        self.random = Random(name)

    def teardown(self):
        for launcher in self.nights.launchers:
            launcher.abandon_run()
        shutil.rmtree(self.nights.top)

    def flags(self):
        chance = self.random.random
        return {
            "prune": chance() < 0.5,
            "max_prune_rate": 1.0 if chance() < 0.8 else 0.1,
            "force": chance() < 0.1,
            "overwrite": chance() < 0.1,
            "report_rows": "all" if chance() < 0.5 else "changed",
        }

    def crawl(self, name, page=None):
        choice = self.random.choice
        self.nights.crawl(
            name, page or choice(PAGES), choice(_KINDS), choice((0, 1)), choice((0, 1))
        )

    def backup(self):
        return self.random.choice(self.nights.backups[-4:])

    def event(self):
        nights, choice = self.nights, self.random.choice
        name, page = choice(NAMES), choice(PAGES)
        document = choice(sorted(nights.files()) or NAMES)
        its_page = nights.crawls[name].page if name in nights.crawls else None
        by_weight = [
            (6, lambda: self.crawl(name, its_page)),
            (2, lambda: self.crawl(name)),
            (3, lambda: nights.delete_input(choice((name, document)))),
            (3, lambda: nights.restore_input(name)),
            (2, lambda: nights.edit(document)),
            (2, lambda: nights.write_file(document, choice((None, None, b"")))),
            (0.7, lambda: nights.put_own_file(name)),
            (2, lambda: nights.set_rule(page, retitle=choice((False, True)))),
            (0.6, lambda: nights.set_rule(page, exclude=True)),
            (0.8, lambda: nights.dismiss(choice(sorted(nights.crawls)))),
            (2, lambda: nights.undo_dismissal(page)),
            (1, nights.export),
            (0.2, nights.empty_output),
            (0.8, lambda: nights.copy_input(choice(sorted(nights.crawls)), name)),
            (0.8, lambda: nights.rename_input(choice(sorted(nights.crawls)), name)),
            (0.8, lambda: nights.use_crlf(*choice(([document], NAMES)))),
            (0.8, lambda: nights.restore_output(self.backup(), choice((False, True)))),
            (0.4, lambda: nights.restore_reports(self.backup())),
            (0.4, nights.switch_to_copy),
            (0.4, nights.delete_marker),
            (0.4, lambda: nights.delete_reports(*self.random.sample(FOR_PEOPLE, choice((1, 3))))),
            (0.3, nights.lose_catalog),
            (1.5, lambda: nights.damage(choice(_RECORDS), self.random.random())),
        ]
        weights, events = zip(*by_weight, strict=True)
        self.random.choices(events, weights)[0]()

    def day(self, events=8):
        for _ in range(events):
            self.event()

    def begin_step(self, seed):
        self.random.seed(self.random.getrandbits(32) + seed)
        self.nights.back_up()
        self.day()

    @initialize()
    def begin(self):
        self.nights.options = {"newest_per_url": True} if self.random.random() < 0.6 else {}
        for name in self.random.sample(NAMES, 8):
            self.crawl(name)

    @rule(seed=seeds)
    def interrupted_run(self, seed):
        self.begin_step(seed)
        meanwhile = self.random.sample(_IN_MID_RUN, self.random.choice((0, 1, 2)))
        ending = self.random.choice((signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, None))
        write = self.random.randint(1, MOST_WRITES)
        self.nights.interrupted_run(write, meanwhile, ending, **self.flags())
        self.day(4)
        self.nights.run(**self.flags())

    @rule(seed=seeds)
    def whole_run(self, seed):
        self.begin_step(seed)
        self.nights.run(**self.flags())

    @rule(seed=seeds)
    def lesser_run(self, seed):
        self.begin_step(seed)
        nights, flags = self.nights, self.flags()
        some = self.random.sample(sorted(nights.crawls), (len(nights.crawls) + 1) // 2)
        runs = [
            lambda: nights.run(some, **flags),
            lambda: nights.run_on_some(limit=len(some), **flags),
            lambda: nights.run_on_some(only_failed=True, **flags),
            lambda: nights.dry_run(**flags),
            lambda: nights.run_on_empty_folder(**flags),
        ]
        self.random.choice(runs)()

    @rule(seed=seeds)
    def run_set_up_otherwise(self, seed):
        """The folders have moved, or an option is added, dropped or forgotten."""
        self.begin_step(seed)
        nights, option = self.nights, self.random.choice(sorted({*_OPTIONS, *self.nights.demanded}))
        if nights.demanded and self.random.random() < 0.4:
            nights.move(self.random.choice(_MOVES))
        elif option not in nights.demanded:
            nights.options[option] = _OPTIONS[option]
        elif option in _OPTIONS and self.random.random() < 0.3:
            nights.drop_option(option)
        else:
            nights.run_without(option)
        nights.run(**self.flags())

    @invariant()
    def the_folder_is_as_the_rules_leave_it(self):
        self.nights.check_files()


def play(launchers, number=0, archives=6, steps=12):
    """Follow so many archives for up to so many steps. The same `number` makes the same choices.

    A failure is not shrunk, which would take minutes: its message has the story so far.
    """
    chosen = settings(
        max_examples=archives,
        stateful_step_count=steps,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    names = (f"{number}-{archive}" for archive in count())
    run_state_machine_as_test(
        seed(number)(lambda: Machine(launchers, next(names))), settings=chosen
    )
