"""Builds feeds that cost far more than their size, and holds functions that overspend in the sandbox."""

import os
import signal
import time
from html import escape

from tests.support.sites import rss


def swelling(version=0, site="https://hostile.example"):
    """Returns 3.6 MB, in which each of 200,000 short links is relative to an address of 1,900 characters."""
    links = escape("<a href=a>") * 1000
    items = (
        f"<item><title>Swell {version} {n}</title><link>{site}/{'x' * 1900}/{version}/{n}/</link>"
        f"<description>{links}</description></item>"
        for n in range(200)
    )
    return rss(*items, site=site)


def lookalikes(version=0, site="https://hostile.example"):
    """Returns entries that share titles in eights, with texts that are slow to compare with the last version's."""
    text = ("a b " if version % 2 == 0 else "a a ") * 75
    items = (
        f"<item><title>Alike {n // 8}</title><link>{site}/{version}/{n}</link>"
        f"<description>{['a', 'b', 'c', 'd'][n % 4] * (n % 8 + 1)} {text}</description></item>"
        for n in range(32)
    )
    return rss(*items, site=site)


def pictures(version=0, site="https://hostile.example", entries=20):
    """Returns 4.7 MB of image tags."""
    items = (
        f"<item><title>Pictures {version} {n}</title><link>{site}/{version}/{n}/</link>"
        f"<description><![CDATA[{'<img src=a width=1>' * 6200}{'<img src=a>' * 10_700}]]></description></item>"
        for n in range(entries)
    )
    return rss(*items, site=site)


def restless(version=0, site="https://hostile.example"):
    """Returns the same thousand posts in each version, under a blog's name that changes."""
    items = (f"<item><title>Still {n}</title><link>{site}/{n}</link></item>" for n in range(1000))
    return rss(*items, name=f"Restless {version}", site=site)


def bulky(version=0, site="https://hostile.example"):
    """Returns one post so large that three such make a page of 8 MB."""
    text = "අආඇඈඉඊඋඌ " * 105_000
    return rss(
        f"<item><title>Bulk {version}</title><link>{site}/{version}</link><description>{text}</description></item>"
    )


FEEDS = (swelling, lookalikes, pictures, restless, bulky)


def spin(seconds):
    until = time.process_time() + seconds
    while time.process_time() < until:
        pass
    return seconds


def hoard(megabytes):
    return len(b"x" * megabytes * 1_000_000)


def die():
    os.kill(os.getpid(), signal.SIGSEGV)
