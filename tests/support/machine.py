"""Hypothesis's choice of what happens to an archive, night after night."""

import shutil
import signal
import tempfile

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from support.nights import NAMES, PAGES, Nights

_OPTIONS = {"newest_per_url": True, "template": "english"}


def one_of(*values):
    return st.sampled_from(values)


def now_and_then(times):
    return one_of(*[False] * (times - 1), True)


names, pages = one_of(*NAMES), one_of(*PAGES)
kinds = one_of("whole", "whole", "whole", "amp", "paywalled", "error", "broken")
crawls = st.tuples(names, pages, kinds, one_of(0, 1), one_of(0, 1, 2))
flags = st.fixed_dictionaries(
    {
        "prune": st.booleans(),
        "max_prune_rate": one_of(1.0, 1.0, 0.3),
        "force": now_and_then(8),
        "overwrite": now_and_then(8),
        "report_rows": one_of("all", "changed"),
    }
)
# What happens between two runs, as a method of `Nights` and its arguments.
events = st.one_of(
    st.tuples(st.just("crawl"), crawls),
    st.tuples(st.just("crawl_again"), st.tuples(names, kinds, one_of(0, 1), one_of(0, 1, 2))),
    st.tuples(st.just("delete_input"), st.tuples(names)),
    st.tuples(st.just("restore_input"), st.tuples(names)),
    st.tuples(st.just("edit"), st.tuples(names)),
    st.tuples(st.just("write_file"), st.tuples(names, one_of(None, b""))),
    st.tuples(st.just("put_own_file"), st.tuples(names)),
    st.tuples(st.just("set_rule"), st.tuples(pages, one_of(None, "Corrected"), now_and_then(3))),
    one_of(
        *[("export", ())] * 4,
        ("empty_output", ()),
        ("lose_catalog", ()),
        *[("lose_catalog", (number,)) for number in (1, 2)],
    ),
)
days = st.lists(events, min_size=5, max_size=10)
partial = st.lists(names, min_size=1, max_size=3, unique=True)


class Machine(RuleBasedStateMachine):
    """Each rule is a day's events and then a run, since only runs take time."""

    nights_type = Nights

    def __init__(self, launchers):
        super().__init__()
        self.nights = self.nights_type(tempfile.mkdtemp(prefix="article-md-"), launchers)

    def teardown(self):
        for launcher in self.nights.launchers:
            launcher.abandon_run()
        shutil.rmtree(self.nights.top)

    def live(self, day):
        for method, arguments in day:
            getattr(self.nights, method)(*arguments)

    def present(self, names):
        return [name for name in names if name in self.nights.crawls] or None

    @initialize(first=st.lists(crawls, min_size=8, max_size=14), newest=one_of(True, True, False))
    def begin(self, first, newest):
        self.nights.options = {"newest_per_url": True} if newest else {}
        self.live(("crawl", crawl) for crawl in first)

    @rule(day=days, flags=flags)
    def whole_run(self, day, flags):
        self.live(day)
        self.nights.run(**flags)

    @rule(
        day=days,
        flags=flags,
        write=one_of(*range(2, 30)),
        meanwhile=st.lists(one_of("export", "run_other_archive", "run_that_must_wait"), max_size=2),
        ending=one_of(signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, None),
        next_day=st.lists(events, min_size=2, max_size=6),
        next_flags=st.none() | flags,
    )
    def interrupted_run(self, day, flags, write, meanwhile, ending, next_day, next_flags):
        self.live(day)
        self.nights.interrupted_run(write, meanwhile, ending, **flags)
        self.live(next_day)
        if next_flags:
            self.nights.run(**next_flags)

    @rule(day=days, flags=flags, only=partial, kind=one_of("partial", "partial", "dry", "empty"))
    def lesser_run(self, day, flags, only, kind):
        self.live(day)
        if kind == "partial":
            self.nights.run(self.present(only), **flags)
        elif kind == "dry":
            self.nights.dry_run(**flags)
        else:
            self.nights.run_on_empty_folder(**flags)

    @rule(
        day=days,
        flags=flags,
        option=one_of(*_OPTIONS, "site_rules"),
        moved=one_of(None, None, None, "inputs", "output", "all", "all to another disk"),
        is_meant=now_and_then(3),
    )
    def run_set_up_otherwise(self, day, flags, option, moved, is_meant):
        """The folders have moved, or an option is added, forgotten or dropped."""
        self.live(day)
        nights = self.nights
        if moved and nights.lasting:
            nights.move(moved)
        elif option not in nights.lasting:
            nights.options |= {option: _OPTIONS[option]} if option in _OPTIONS else {}
        elif is_meant and option in _OPTIONS:
            nights.drop_option(option)
        else:
            nights.run_without(option)
        nights.run(**flags)

    @invariant()
    def nothing_protected_is_gone(self):
        self.nights.check_files()


def play(launchers, machine=Machine, number=0, archives=6, steps=12):
    """Follow so many archives for so many steps. The same `number` makes the same choices.

    A failure is not shrunk, which would take minutes: its message has the story so far.
    """
    chosen = settings(
        max_examples=archives,
        stateful_step_count=steps,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(number)(lambda: machine(launchers)), settings=chosen)
