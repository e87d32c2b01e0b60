"""Telling asterisks that hide letters or digits (`d***`) or give a rating (`4*`) from emphasis."""

import re

# A run of asterisks, from start to end.
Run = tuple[int, int]

_CONTEXT = 12
_WORD_START = re.compile(r"(?<![^\W_])[A-Za-zÀ-ÿ]{1,3}\Z")
_NUMBER_GOES_ON = re.compile(r"[.-][\d*]")
_NUMBER_SO_FAR = re.compile(r"[\d*][.-]\Z")
_RUN = re.compile(rb"\*\**")  # a plain first character makes the search much quicker
_SPACE = re.compile(rb"\s")
_RATINGS = re.compile(rb"\d\*[/,-]\d\*")
_STARS = re.compile(r"(?<![\w.,])[1-7]\Z")  # a rating may run into its noun: `3*hotel`
_LONG = 4  # more than any emphasis needs to open


def may_have_masks(data: bytes) -> bool:
    """Whether asterisks may hide letters, as in "f**k". A first look, which needs no parser."""
    return any(len(run[0]) >= _LONG or _may_mask(data, run.span()) for run in _RUN.finditer(data))


def find_masks(data: bytes, runs: list[Run]) -> list[Run]:
    """The runs of one block that look like a mask, and neither close emphasis nor open one."""
    masks = []
    long_runs = sum(end - start >= _LONG for start, end in runs)
    opened = 0  # a bit for italic and one for bold, which a run's length switches
    for run, following in zip(runs, [*runs[1:], None], strict=True):
        before, after = _around(data, run)
        length = run[1] - run[0]
        if before[-1:] == after[:1] == " ":
            continue
        if length >= _LONG:
            is_mask = before[-1:].isalnum() or (long_runs == 1 and not after[:1].isupper())
        else:
            is_mask = _may_mask(data, run) and not (following and _closes(data, run, following))
        if is_mask and not opened:
            masks.append(run)
        else:
            opened ^= length % 4 if length < 6 else 0
    return masks


def _around(data: bytes, run: Run) -> tuple[str, str]:
    start, end = run
    before, after = data[max(start - _CONTEXT, 0) : start], data[end : end + _CONTEXT]
    return before.decode(errors="ignore"), after.decode(errors="ignore")


def _may_mask(data: bytes, run: Run) -> bool:
    before, after = _around(data, run)
    length = run[1] - run[0]
    if length > 1 and (_NUMBER_GOES_ON.match(after) or _NUMBER_SO_FAR.search(before)):
        return True
    if before[-1:].isdigit() and after[:1].isdigit():
        return True
    if length == 1 and before[-1:].isdigit() and (not after[:1].isalpha() or _STARS.search(before)):
        return True
    word = _WORD_START.search(before)
    if not word:
        return length >= _LONG
    if after[:1].islower():
        return len(word[0]) <= max(length, 2)
    return length >= 3 or (length == 2 and len(word[0]) == 1)


def _closes(data: bytes, run: Run, following: Run) -> bool:
    if _RATINGS.fullmatch(data, run[0] - 1, following[1]):
        return False
    if not _SPACE.search(data, run[1], following[0]):
        return data[run[1] : following[0]].strip(b".-0123456789") != b"" or run[1] - run[0] < 3
    before, after = _around(data, following)
    opens = before[-1:].isspace() and bool(after[:1].strip())
    return not opens and not _may_mask(data, following)
