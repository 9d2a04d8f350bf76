"""Declares every environment variable that configures Blogwire.

`settings.py` reads them, and the table in docs/reference/settings.md is generated from these declarations, in order.
"""

from typing import Any

from platformdirs import user_data_dir

from backend import environment
from backend.environment import Variable

PUBLIC_URL = Variable(
    "BLOGWIRE_PUBLIC_URL",
    environment.own_origin,
    "The scheme and host at which visitors reach Blogwire. Links use it, whatever host a request names, and so does "
    "the User-Agent. Setting it turns on [WebSub](fetching.md#websub). With `https`, the admin requires TLS and HSTS "
    "is sent.",
)
SITE_NAME = Variable(
    "BLOGWIRE_SITE_NAME",
    environment.line,
    "The community's name, shown in the admin, in emails, and in the titles of feeds and pages.",
    default="Blogwire",
)
SITE_DESCRIPTION = Variable(
    "BLOGWIRE_SITE_DESCRIPTION",
    environment.line,
    "A line that says what the community is, for the site's front page, search engines and link previews.",
)
LANGUAGE = Variable(
    "BLOGWIRE_LANGUAGE",
    environment.line,
    "The language of the site's own words, the static pages and the emails, where a visitor has chosen none. It is "
    "the code of a [catalogue](languages.md), such as `si` or `ta`.",
    default="en",
)
TIME_ZONE = Variable(
    "BLOGWIRE_TIME_ZONE",
    environment.time_zone,
    "The [time zone](time-zone.md) of the site's days and months, such as `Asia/Colombo`.",
    default="UTC",
)
SITE_URL = Variable(
    "BLOGWIRE_SITE_URL",
    environment.web_folder,
    "The URL of the community's site: this host's root behind the nginx example, another front end, or the folder "
    "that `publish` writes. It may have a path. If it names another site, "
    "[`/site/`](serving-the-site.md) is not served.",
    default_in_words="`/site/` on Blogwire's own host",
)
FACES_URL = Variable(
    "BLOGWIRE_FACES_URL",
    environment.web_folder,
    "The URL of the folder of members' pictures, for a [list](blog-lists.md#columns) that gives only file names.",
)
DATA_DIR = Variable(
    "BLOGWIRE_DATA_DIR",
    environment.folder,
    "The folder for the SQLite database, the secret key, thumbnails and snapshots.",
    default=user_data_dir("blogwire"),
    default_in_words="The user's data folder, which on Linux is `~/.local/share/blogwire`",
)
DATABASE_URL = Variable(
    "DATABASE_URL",
    environment.postgresql,
    "A PostgreSQL database to use in place of SQLite, as `postgresql://user:password@host/blogwire`. It may be the "
    "URL of a [PgBouncer](scaling.md#pgbouncer).",
)
REDIS_URL = Variable(
    "REDIS_URL",
    environment.redis,
    "A Redis server for Celery's queues, the cache and rate limits, as `redis://host:6379/0`, or `rediss://…` for "
    "[TLS](#redis-over-tls). Each site needs a database number of its own.",
)
STORAGE_URL = Variable(
    "BLOGWIRE_STORAGE_URL",
    environment.bucket,
    "A [bucket](scaling.md#the-bucket) for thumbnails and snapshots, as `s3://bucket/prefix`. The keys and the server "
    "go in the usual `AWS_*` variables. It needs the `s3` extra.",
)
POLL_BUDGET = Variable(
    "BLOGWIRE_POLL_BUDGET",
    environment.number(1, 144),
    "How many times a day the average blog is [polled](schedule.md#budget), from 1 to 144.",
    default="16",
)
RATE_LIMIT = Variable(
    "BLOGWIRE_RATE_LIMIT",
    environment.rate,
    "How many requests an anonymous client may make in a `second`, `minute`, `hour` or `day`. `off` also lifts most "
    "[other limits on clients](limits.md#rate-limits).",
    default="600/minute",
)
TRUSTED_PROXIES = Variable(
    "BLOGWIRE_TRUSTED_PROXIES",
    environment.networks,
    "The IP addresses or CIDR ranges of proxies whose `X-Forwarded-For` and `X-Forwarded-Proto` headers are believed.",
    default="127.0.0.1,::1",
)
PRIVATE_NETWORKS = Variable(
    "BLOGWIRE_PRIVATE_NETWORKS",
    environment.networks,
    "Non-public CIDR ranges that Blogwire may send requests to. All other non-public addresses are refused.",
)
READ_PAGES = Variable(
    "BLOGWIRE_READ_PAGES",
    environment.switch,
    "Whether to [read posts' own pages](pages.md) and blogs' home pages. `off` also forgets all that was read.",
    default="on",
)
THUMBNAILS = Variable(
    "BLOGWIRE_THUMBNAILS",
    environment.switch,
    "Whether to make thumbnails. With `off`, no image is fetched.",
    default="on",
)
THUMBNAIL_MB = Variable(
    "BLOGWIRE_THUMBNAIL_MB",
    environment.number(1, 10_000_000),
    "How many megabytes thumbnails may take. The least recently used are deleted first.",
    default="500",
)
KEEP_POSTS_DAYS = Variable(
    "BLOGWIRE_KEEP_POSTS_DAYS",
    environment.number(0, 36_500),
    "Posts that were listed more than this many days ago are [removed](retention.md). `0` keeps them for ever.",
    default="0",
)
UPSTREAM = Variable(
    "BLOGWIRE_UPSTREAM",
    environment.origin,
    "The scheme and host of another Blogwire. Setting it makes this site a [mirror](mirrors.md) of that one.",
)
DIGEST_TO = Variable(
    "BLOGWIRE_DIGEST_TO",
    environment.emails,
    "The email addresses that get a [daily email](admin.md#the-daily-email) of what needs a decision.",
)
SMTP_URL = Variable(
    "BLOGWIRE_SMTP_URL",
    environment.smtp,
    "The mail server. For TLS, write `smtp+tls://user:password@host:587` or `smtps://…`. It takes no options.",
    default="smtp://localhost",
)
MAIL_FROM = Variable(
    "BLOGWIRE_MAIL_FROM",
    environment.sender,
    "The sender of emails, such as `Our Blogs <blogs@example.org>`. Blogwire greets the mail server with the public "
    "host, or with this address's domain if no public URL is set.",
    default_in_words="The site's name, with `blogwire@` and the public host",
)
SECRET_KEY = Variable(
    "BLOGWIRE_SECRET_KEY",
    str,
    "Django's secret key. Changing it logs everyone out of the admin. Tokens and cursors do not depend on it.",
    default_in_words="Generated and kept in the data folder, or in the database if there is a bucket",
    strip=False,
)
DEBUG = Variable(
    "BLOGWIRE_DEBUG",
    environment.switch,
    "Whether to show Django's debug pages. Never switch it on for a public site.",
    default="off",
)


def declared_variables() -> list[Variable[Any]]:
    return [value for value in globals().values() if isinstance(value, Variable)]
