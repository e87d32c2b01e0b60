"""Logistic regression, the form of both fitted models."""

from math import exp
from operator import mul

Features = dict[str, float]


def chance(features: Features, weights: Features) -> float:
    """A logistic model's probability. The weight named `bias` belongs to no feature."""
    score = weights["bias"] + sum(map(mul, features.values(), map(weights.__getitem__, features)))
    return 1 / (1 + exp(-max(score, -30)))
