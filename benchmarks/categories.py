"""Measures how often learned categories are given and right, on captured feeds with a fifth of their tags hidden."""

import argparse
import os
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import django
from django.core.management import call_command

from aggregator.feeds.reading import read_feed
from aggregator.rules.learning.classifying import guess
from aggregator.rules.learning.rows import CLASSIFIER_CHARACTERS, ClassifierPost
from aggregator.rules.terms.search_text import post_words, read_fields
from benchmarks.rig import heading, row

FOLDS = 5


def tagged_posts(folder: Path) -> dict[str, list[ClassifierPost]]:
    """Returns, by language, the posts whose tags put them in one of a new site's categories."""
    from aggregator.store.posts.categories import current_rules  # only once Django is set up

    posts: dict[str, list[ClassifierPost]] = defaultdict(list)
    rules = current_rules()
    for blog, file in enumerate(sorted(folder.iterdir())):
        for entry in read_feed(file.read_bytes(), url="https://blog.example/feed").entries:
            if slugs := rules.categories(entry.tags):
                words = post_words(entry.title, "", [], entry.text, entry.language)
                fields = read_fields(words[:CLASSIFIER_CHARACTERS])
                same_language = posts[entry.language]
                same_language.append(ClassifierPost(len(same_language), blog, fields.title, fields.text, slugs))
    return posts


def cross_validate(
    name: str, languages: dict[str, list[ClassifierPost]], fold_of: Callable[[ClassifierPost], int]
) -> None:
    verdicts = []
    for posts in languages.values():
        for fold in range(FOLDS):
            hidden = [post._replace(categories=[]) for post in posts if fold_of(post) % FOLDS == fold]
            guesses = guess([post for post in posts if fold_of(post) % FOLDS != fold], hidden)
            verdicts += [slug in posts[number].categories for number, (slug,) in guesses.items()]
    total = sum(map(len, languages.values()))
    row(name, total, f"{len(verdicts) / total:.2f}", f"{sum(verdicts) / len(verdicts):.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"  # whose database is a temporary one
    django.setup()
    call_command("migrate", verbosity=0)
    found = tagged_posts(parser.parse_args().folder)
    heading("Tags hidden", "Posts", "Given", "Right")
    cross_validate("On some posts of each blog", found, lambda post: post.id)
    cross_validate("On whole blogs", found, lambda post: post.blog)
