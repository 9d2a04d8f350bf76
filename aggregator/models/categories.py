"""The subjects into which posts are sorted."""

from django.db import models


class Category(models.Model):
    """A subject that staff have named, with the tags that put a post in it."""

    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=100)
    # Its names by language code. `name` serves for every language that is not here.
    names = models.JSONField(default=dict, db_default={})
    rules = models.TextField(
        blank=True,
        help_text="Tags that put a post in this category, one a line or with commas, in any language. "
        "Case and accents are ignored, and a * at either end stands for any text.",
    )

    class Meta:
        ordering = ["slug"]
        verbose_name_plural = "categories"

    def __str__(self) -> str:
        return self.name
