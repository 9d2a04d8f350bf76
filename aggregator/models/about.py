"""What staff have written about the site."""

from django.db import models


class AboutPage(models.Model):
    """The About page in one language. Its HTML is made when it is read, so it always passes today's sanitiser."""

    language = models.CharField(max_length=20, unique=True)
    markdown = models.TextField()

    class Meta:
        default_permissions = ("view", "change")
        verbose_name = "About page"
        verbose_name_plural = "About page"

    def __str__(self) -> str:
        return f"About page ({self.language})"
