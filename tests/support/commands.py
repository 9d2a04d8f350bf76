"""Commands, run in the test's own process."""

from io import StringIO

from django.core.management import CommandError, call_command


def command(*args, fails=False):
    """All that it printed, and why it failed if it was to."""
    out, failure = StringIO(), ""
    try:
        call_command(*map(str, args), stdout=out, stderr=out)
    except CommandError as error:
        failure = str(error)
    assert bool(failure) == fails, (out.getvalue(), failure)
    return out.getvalue() + failure
