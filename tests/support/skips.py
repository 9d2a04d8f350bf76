"""Makes a skipped test fail where TEST_FORBID_SKIPS is set, as it is in CI, unless the skip is one of a stated few.

A test skips when the machine lacks a program that it needs. In CI that would hide the loss of a whole suite.
"""

import os

import pytest

NEEDS_MINIFLUX = "needs Miniflux"
NEEDS_HISTORY = "needs a clone whose history holds the released commits"

# Maps the reason that a test gives for its skip to why CI puts up with it.
ALLOWED_SKIPS = {
    NEEDS_MINIFLUX: "CI does not install Miniflux. The other tests of our feeds read them with feedparser.",
    NEEDS_HISTORY: "CI may be given a checkout with no history.",
}


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return fail_if_skip_is_forbidden((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return fail_if_skip_is_forbidden((yield))


def fail_if_skip_is_forbidden(report):
    """Changes the report in the process that made it, so that xdist passes on an ordinary failure."""
    is_expected_failure = hasattr(report, "wasxfail")
    if not os.environ.get("TEST_FORBID_SKIPS") or not report.skipped or is_expected_failure:
        return report
    _path, _line, message = report.longrepr
    reason = message.removeprefix("Skipped: ")
    if reason not in ALLOWED_SKIPS:
        report.outcome = "failed"
        report.longrepr = f"Skipped for a reason that tests/support/skips.py does not allow: {reason}"
    return report
