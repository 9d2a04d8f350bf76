from django.db import models


class Job(models.Model):
    """What a background job remembers between runs, and the lease that lets one worker at a time run it."""

    name = models.CharField(max_length=50, primary_key=True)
    state = models.JSONField(default=dict)
    held_until = models.DateTimeField(null=True)
