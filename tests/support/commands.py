"""Runs management commands in the test's own process."""

from io import StringIO

from django.core.management import CommandError, call_command


def command(*args, fails=False):
    """Returns all that the command printed, followed by its error if it is expected to fail."""
    out = StringIO()
    failure = ""
    try:
        call_command(*map(str, args), stdout=out, stderr=out)
    except CommandError as error:
        failure = str(error)
    assert bool(failure) == fails, (out.getvalue(), failure)
    return out.getvalue() + failure
