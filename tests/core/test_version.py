from hashlib import sha256

import pytest

from article_md.version import meaning_of

CODE = 'def f(a, b=0):\n    if a:\n        b = [a, "x  # y"]\n    return f"{b:>{a}}" * (a + 1)\n'


def test_comments_docstrings_and_formatting_mean_nothing():
    reworded = '''"""A module."""
def f(a,
      b = 0,):
  """A function."""
  if (a):  # a comment

    b = [a, 'x ' ' # y',]
  return (f"{b:>{a}}" * (a+1))
'''
    assert meaning_of(reworded) == meaning_of(CODE)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *(("x  #", "x #"), ("    return", "        return"), ("(a + 1)", "a + 1")),
        *(("=0", "=None"), ("=0", "=0.0"), (":>", ":<"), ("[a,", "[b,"), ("f(a, ", "f(a, *, ")),
    ],
)
def test_any_change_to_the_code_does(old, new):
    assert meaning_of(CODE.replace(old, new)) != meaning_of(CODE)


def test_every_python_gives_the_same_meaning():
    assert sha256(meaning_of(CODE).encode()).hexdigest()[:8] == "f3364ff6"
