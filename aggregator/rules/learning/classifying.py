"""Guessing the categories of posts in one language, from those whose categories are known.

The text is weighed by complement naive Bayes on runs of three to five characters, which needs no knowledge of the
language. Each example is then guessed as if it were new: once with the rest of its blog known, and once without. A
logistic regression on those trials learns what the text and a blog's habits are worth here, and gives a probability.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from aggregator.rules.learning.rows import Filed

SURE, DOUBTFUL = 0.7, 0.3  # a category is given from one probability, and taken away only below the other
FEWEST_EXAMPLES = 3  # of a category
CORRECTION_WEIGHT = 3
CELLS = 2_500_000  # features times categories, which fixes the memory
SMOOTHING = 0.1
SHORTNESS = 50  # halves the evidence of a long text, and leaves little of a few words'

Floats = NDArray[np.floating]
Features = tuple[NDArray[np.integer], Floats]  # slots, and their weights


def guess(examples: Iterable[Filed], posts: Iterable[Filed]) -> dict[int, list[str]]:
    """The posts whose categories should change. The examples come blog by blog."""
    counts = Counter(slug for post in examples for slug in post.categories)
    slugs = sorted(slug for slug, count in counts.items() if count >= FEWEST_EXAMPLES)
    if len(slugs) < 2:
        return {post.id: [] for post in posts if post.categories}
    model, changes = Model(slugs, examples), {}
    for post in posts:
        chances = dict(zip(slugs, model.chances(post), strict=True))
        if not any(chances.get(slug, 0) >= DOUBTFUL for slug in post.categories):
            best = max(slugs, key=chances.__getitem__)
            if (found := [best] if chances[best] >= SURE else []) != post.categories:
                changes[post.id] = found
    return changes


class Model:
    def __init__(self, slugs: list[str], examples: Iterable[Filed]) -> None:
        self.slugs, self.size = slugs, min(CELLS // len(slugs), 400_000)
        holders, count = np.zeros(self.size, np.float32), 0
        for post in examples:
            holders[self._runs(post)[0]] += 1
            count += 1
        self.rarity = np.log((count + 1) / (holders + 1)) + 0.1
        self.sums, self.totals = np.zeros((self.size, len(slugs)), np.float32), np.zeros(len(slugs))
        self.habits: dict[int, tuple[Floats, int]] = {}  # a blog's examples in each category, and in all
        for post in examples:
            self._count(post, self._features(post), 1)
            in_each, in_all = self.habits.get(post.blog, (np.zeros(len(slugs)), 0))
            self.habits[post.blog] = in_each + self._truth(post), in_all + 1
        signs, truths = map(np.concatenate, zip(*self._trials(examples), strict=True))
        self.scale = np.sqrt((signs**2).mean(axis=0)) + 1e-6
        self.weights = _logistic_regression(signs / self.scale, truths)

    def chances(self, post: Filed) -> Floats:
        signs = self._signs(self._features(post), *self.habits.get(post.blog, (np.zeros(len(self.slugs)), 0)))
        return _logistic(signs / self.scale @ self.weights)

    def _trials(self, examples: Iterable[Filed]) -> Iterator[tuple[Floats, Floats]]:
        nothing = np.zeros(len(self.slugs))
        in_all_blogs = sum((in_each for in_each, _ in self.habits.values()), nothing)
        for blog, run in groupby(examples, lambda post: post.blog):
            posts, (in_each, in_all) = [(post, self._features(post)) for post in run], self.habits[blog]
            elsewhere = in_all_blogs - in_each >= FEWEST_EXAMPLES
            for post, features in posts:
                truth = self._truth(post)
                self._count(post, features, -1)
                yield self._signs(features, in_each - truth, in_all - 1), truth
                if not truth @ elsewhere:  # without its blog, nothing would be known of its category
                    yield self._signs(features, nothing, 0), truth
                self._count(post, features, 1)
            for post, features in posts:
                self._count(post, features, -1)
            yield from (
                (self._signs(it, nothing, 0), self._truth(post)) for post, it in posts if self._truth(post) @ elsewhere
            )
            for post, features in posts:
                self._count(post, features, 1)

    def _signs(self, features: Features, in_each: Floats, in_all: int) -> Floats:
        """For each category, what speaks for it."""
        slots, weights = features
        sums = np.maximum(self.sums[slots], 0)
        anywhere = sums.sum(axis=1, keepdims=True)
        rest = np.maximum(1 - self.totals / max(self.totals.sum(), 1e-6), 1e-3).astype(np.float32)
        seen, expected = np.maximum(anywhere - sums, 0) + SMOOTHING * rest, (anywhere + SMOOTHING) * rest
        evidence = weights @ np.log(expected / seen) / (weights.sum() + SHORTNESS)
        second, best = np.sort(evidence)[-2:]
        lead = evidence - np.where(evidence == best, second, best)
        ones, known = np.ones(len(self.slugs)), in_all / (in_all + 1)
        return np.column_stack([ones, evidence, lead, in_each / (in_all + 1), known * ones, known * lead])

    def _count(self, post: Filed, features: Features, sign: int) -> None:
        truth = self._truth(post)
        shares = sign * (CORRECTION_WEIGHT if post.is_correction else 1) * truth / max(truth.sum(), 1)
        for column in np.flatnonzero(truth):
            self.sums[features[0], column] += shares[column] * features[1]
        self.totals += shares * features[1].sum()

    def _truth(self, post: Filed) -> Floats:
        return np.array([slug in post.categories for slug in self.slugs], float)

    def _features(self, post: Filed) -> Features:
        slots, counts = self._runs(post)
        weights = (1 + np.log(counts, dtype=np.float32)) * self.rarity[slots]
        return slots, weights / max(np.linalg.norm(weights), 1e-6)

    def _runs(self, post: Filed) -> tuple[NDArray[np.integer], NDArray[np.integer]]:
        letters = np.frombuffer(f"{post.title}{post.title}{post.text}".encode("utf-32-le"), np.uint32)
        hashes = [letters]
        for start in range(1, 5):
            hashes.append(hashes[-1][:-1] * np.uint32(2654435761) + letters[start:])
        return np.unique(np.concatenate(hashes[2:]) % self.size, return_counts=True)


def _logistic(scores: Floats) -> Floats:
    return (1 + np.tanh(scores / 2)) / 2


def _logistic_regression(signs: Floats, truths: Floats) -> Floats:
    """By Newton's method. Weights are drawn towards nothing, so that few examples make for little confidence."""
    weights = np.zeros(signs.shape[1])
    for _ in range(25):
        chances = _logistic(signs @ weights)
        curvature = (signs.T * chances * (1 - chances)) @ signs + np.eye(len(weights))
        weights += np.linalg.solve(curvature, signs.T @ (truths - chances) - weights)
    return weights
