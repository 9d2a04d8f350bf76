"""Credentials and keys. `store/credentials.py` issues and checks them."""

from django.core.validators import MinValueValidator
from django.db import models
from django.utils import timezone


class Credential(models.Model):
    """A secret that is shown once and stored only as its hash."""

    secret_hash = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        abstract = True


class StaffToken(Credential):
    """A token that lets a program act as staff through the API."""

    name = models.CharField(max_length=100)

    def __str__(self) -> str:
        return self.name


class ClientKey(Credential):
    """A key that gives a front end that renders on a server a rate limit of its own."""

    name = models.CharField(max_length=100)
    requests_per_minute = models.PositiveIntegerField(default=6000, validators=[MinValueValidator(1)])

    def __str__(self) -> str:
        return self.name


class SecretKey(models.Model):
    """Django's `SECRET_KEY`, for machines that share no folder. There is at most one row, and no backup holds it."""

    value = models.CharField(max_length=100)
