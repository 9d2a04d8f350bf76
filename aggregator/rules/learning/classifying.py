"""Guesses the categories of posts in one language, from the posts whose categories are known.

The text is weighed by complement naive Bayes on n-grams of three to five characters, which needs no knowledge of the
language. Each example is then guessed as if it were new: once with the rest of its blog known, and once without. A
logistic regression on those trials learns what the text and a blog's habits are worth here, and gives a probability.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aggregator.rules.learning.rows import ClassifierPost

MIN_PROBABILITY_TO_GIVE = 0.7
MIN_PROBABILITY_TO_KEEP = 0.3  # This is lower, so that a post's category does not come and go from round to round.
MIN_EXAMPLES = 3  # A category with fewer examples is not learned.
CORRECTION_WEIGHT = 3  # A post that an admin categorised counts as this many examples.

MIN_NGRAM_CHARACTERS = 3
MAX_NGRAM_CHARACTERS = 5
HASH_MULTIPLIER = np.uint32(2654435761)  # This is Knuth's multiplicative hash.
MAX_SLOTS = 400_000  # N-grams share slots by their hashes.
MAX_CELLS = 2_500_000  # This bounds slots times categories, and so the memory.

SMOOTHING = 0.1
MIN_RARITY = 0.1  # An n-gram that every example has still weighs this much.
MIN_COMPLEMENT_SHARE = 1e-3
LENGTH_DAMPING = 50  # This halves the evidence of a long text, and leaves little of that of a few words.
EPSILON = 1e-6  # This keeps a divisor above zero.
NEWTON_STEPS = 25

Floats = NDArray[np.floating]
Integers = NDArray[np.integer]


class Features(NamedTuple):
    """The slots of a post's n-grams, and the weight of each."""

    slots: Integers
    weights: Floats


class Habit(NamedTuple):
    """How many of a blog's examples are in each category, and how many examples it has."""

    by_category: Floats
    total: int


class Evaluation(NamedTuple):
    """The signals of an example that was guessed as if it were new, and its true categories."""

    signals: Floats
    truth: Floats


def guess(examples: Iterable[ClassifierPost], posts: Iterable[ClassifierPost]) -> dict[int, list[str]]:
    """Returns the new categories of each post whose categories should change, by its id.

    The examples are read several times, and must come blog by blog.
    """
    example_counts = Counter(slug for example in examples for slug in example.categories)
    slugs = sorted(slug for slug, count in example_counts.items() if count >= MIN_EXAMPLES)
    if len(slugs) < 2:  # There is nothing to tell apart.
        return {post.id: [] for post in posts if post.categories}

    classifier = Classifier(slugs, examples)
    changes = {}
    for post in posts:
        probabilities = dict(zip(slugs, classifier.probabilities(post), strict=True))
        if any(probabilities.get(slug, 0) >= MIN_PROBABILITY_TO_KEEP for slug in post.categories):
            continue
        best = max(slugs, key=probabilities.__getitem__)
        categories = [best] if probabilities[best] >= MIN_PROBABILITY_TO_GIVE else []
        if categories != post.categories:
            changes[post.id] = categories
    return changes


class Classifier:
    """Learns from its examples as it is made. Every array over categories is in the order of `slugs`."""

    def __init__(self, slugs: list[str], examples: Iterable[ClassifierPost]) -> None:
        self.slugs = slugs
        self.slot_count = min(MAX_CELLS // len(slugs), MAX_SLOTS)
        self.rarity = self._rarity_of_slots(examples)

        self.weight_by_slot_and_category = np.zeros((self.slot_count, len(slugs)), np.float32)
        self.weight_by_category = np.zeros(len(slugs))
        self.no_habit = Habit(np.zeros(len(slugs)), 0)
        self.habits: dict[int, Habit] = {}  # The keys are the ids of blogs.
        for example in examples:
            self._learn(example, self._features(example))
            habit = self.habits.get(example.blog, self.no_habit)
            self.habits[example.blog] = Habit(habit.by_category + self._truth(example), habit.total + 1)

        trials = list(self._trials(examples))
        signals = np.concatenate([trial.signals for trial in trials])
        truths = np.concatenate([trial.truth for trial in trials])
        self.signal_scales = np.sqrt((signals**2).mean(axis=0)) + EPSILON
        self.coefficients = _logistic_regression(signals / self.signal_scales, truths)

    def probabilities(self, post: ClassifierPost) -> Floats:
        """Returns the probability that the post is in each category."""
        signals = self._signals(self._features(post), self.habits.get(post.blog, self.no_habit))
        return _logistic(signals / self.signal_scales @ self.coefficients)

    def _rarity_of_slots(self, examples: Iterable[ClassifierPost]) -> Floats:
        """Returns each slot's inverse document frequency."""
        examples_by_slot = np.zeros(self.slot_count, np.float32)
        example_count = 0
        for example in examples:
            slots, _ = self._count_ngrams(example)
            examples_by_slot[slots] += 1
            example_count += 1
        return np.log((example_count + 1) / (examples_by_slot + 1)) + MIN_RARITY

    def _trials(self, examples: Iterable[ClassifierPost]) -> Iterator[Evaluation]:
        """Guesses each example twice: with only that example forgotten, and with its whole blog forgotten."""
        in_all_blogs = sum((habit.by_category for habit in self.habits.values()), self.no_habit.by_category)
        for blog, blog_examples in groupby(examples, lambda example: example.blog):
            featured = [(example, self._features(example)) for example in blog_examples]
            habit = self.habits[blog]
            is_known_elsewhere = in_all_blogs - habit.by_category >= MIN_EXAMPLES

            for example, features in featured:
                truth = self._truth(example)
                self._forget(example, features)
                yield Evaluation(self._signals(features, Habit(habit.by_category - truth, habit.total - 1)), truth)
                if not truth @ is_known_elsewhere:
                    # Without its blog nothing would be known of its category, so only the blog's habit is hidden.
                    yield Evaluation(self._signals(features, self.no_habit), truth)
                self._learn(example, features)

            for example, features in featured:
                self._forget(example, features)
            for example, features in featured:
                truth = self._truth(example)
                if truth @ is_known_elsewhere:
                    yield Evaluation(self._signals(features, self.no_habit), truth)
            for example, features in featured:
                self._learn(example, features)

    def _signals(self, features: Features, habit: Habit) -> Floats:
        """Returns the inputs of the logistic regression: for each category, a row of what speaks for it."""
        evidence = self._evidence(features)
        second_best, best = np.sort(evidence)[-2:]
        lead = evidence - np.where(evidence == best, second_best, best)  # This is the lead over the strongest rival.
        constant = np.ones(len(self.slugs))
        share_of_blog = habit.by_category / (habit.total + 1)
        familiarity = habit.total / (habit.total + 1)
        return np.column_stack([constant, evidence, lead, share_of_blog, familiarity * constant, familiarity * lead])

    def _evidence(self, features: Features) -> Floats:
        """Returns each category's score by complement naive Bayes: how rare the n-grams are outside that category."""
        inside = np.maximum(self.weight_by_slot_and_category[features.slots], 0)
        anywhere = inside.sum(axis=1, keepdims=True)
        category_shares = self.weight_by_category / max(self.weight_by_category.sum(), EPSILON)
        complement_shares = np.maximum(1 - category_shares, MIN_COMPLEMENT_SHARE).astype(np.float32)
        seen_outside = np.maximum(anywhere - inside, 0) + SMOOTHING * complement_shares
        expected_outside = (anywhere + SMOOTHING) * complement_shares
        return features.weights @ np.log(expected_outside / seen_outside) / (features.weights.sum() + LENGTH_DAMPING)

    def _learn(self, example: ClassifierPost, features: Features) -> None:
        self._add(example, features, sign=1)

    def _forget(self, example: ClassifierPost, features: Features) -> None:
        self._add(example, features, sign=-1)

    def _add(self, example: ClassifierPost, features: Features, sign: int) -> None:
        """Adds an example's features to its categories, among which they are shared equally."""
        truth = self._truth(example)
        importance = CORRECTION_WEIGHT if example.is_correction else 1
        shares = sign * importance * truth / max(truth.sum(), 1)
        for category in np.flatnonzero(truth):
            self.weight_by_slot_and_category[features.slots, category] += shares[category] * features.weights
        self.weight_by_category += shares * features.weights.sum()

    def _truth(self, example: ClassifierPost) -> Floats:
        """Returns 1 for each category that the example is in, and 0 for the others."""
        return np.array([slug in example.categories for slug in self.slugs], float)

    def _features(self, post: ClassifierPost) -> Features:
        """Returns the post's n-grams as a TF-IDF vector of length 1."""
        slots, counts = self._count_ngrams(post)
        weights = (1 + np.log(counts, dtype=np.float32)) * self.rarity[slots]
        length = np.maximum(np.linalg.norm(weights), EPSILON)
        return Features(slots, weights / length)

    def _count_ngrams(self, post: ClassifierPost) -> tuple[Integers, Integers]:
        """Returns the slots that the post's n-grams fall in, and how many fall in each. The title counts twice."""
        characters = np.frombuffer(f"{post.title}{post.title}{post.text}".encode("utf-32-le"), np.uint32)
        hashes = characters
        all_hashes = []
        for length in range(2, MAX_NGRAM_CHARACTERS + 1):
            # The hash of each n-gram is made from that of its start, which is one character shorter.
            hashes = hashes[:-1] * HASH_MULTIPLIER + characters[length - 1 :]
            if length >= MIN_NGRAM_CHARACTERS:
                all_hashes.append(hashes)
        return np.unique(np.concatenate(all_hashes) % self.slot_count, return_counts=True)


def _logistic(scores: Floats) -> Floats:
    return (1 + np.tanh(scores / 2)) / 2


def _logistic_regression(signals: Floats, truths: Floats) -> Floats:
    """Returns the coefficients that fit best, found by Newton's method.

    They are drawn towards zero, so that few examples make for little confidence.
    """
    coefficients = np.zeros(signals.shape[1])
    for _ in range(NEWTON_STEPS):
        probabilities = _logistic(signals @ coefficients)
        gradient = signals.T @ (truths - probabilities) - coefficients
        curvature = (signals.T * probabilities * (1 - probabilities)) @ signals + np.eye(len(coefficients))
        coefficients += np.linalg.solve(curvature, gradient)
    return coefficients
