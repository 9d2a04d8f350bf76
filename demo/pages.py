"""Builds what a sample blog serves: a feed, a home page, and each post's page, picture and sound."""

from email.utils import format_datetime
from html import escape

from demo.pictures import landscape
from demo.samples import SampleBlog, SamplePost
from demo.sounds import chimes

MAX_POSTS_IN_FEED = 20
STYLE = "body{font:1.1rem/1.7 system-ui;max-width:42rem;margin:2rem auto;padding:0 1rem}img{width:100%}"


def page(blog: SampleBlog, home: str, name: str) -> tuple[str, bytes] | None:
    """Returns the content type and body of the file `name` under the blog's address, `home`, if there is one."""
    number, _, kind = name.partition(".")
    post = next((post for post in blog.posts if str(post.number) == number), None)
    if not name:
        links = (f'<li><a href="{post.number}.html">{escape(post.title)}</a></li>' for post in reversed(blog.posts))
        return _html(blog, blog.name, f"<p>{escape(blog.about)}</p><ul>{''.join(links)}</ul>")
    if name == "feed.xml":
        return "application/rss+xml", _feed(blog, home).encode()
    if name == "icon.jpg":
        return "image/jpeg", landscape(blog.slug, 96, 96)
    if post and kind == "jpg":
        return "image/jpeg", landscape(f"{blog.slug} {number}", 720, 480)
    if post and kind == "wav":
        return "audio/wav", chimes(post.title)
    if post and kind == "html":
        return _html(blog, post.title, f'{_content(post, home)}<p><a href="{home}">{escape(blog.name)}</a></p>')
    return None


def _html(blog: SampleBlog, title: str, body: str) -> tuple[str, bytes]:
    document = f"""<!doctype html>
<html lang="{blog.language}" dir="auto">
<meta name="viewport" content="width=device-width">
<title>{escape(title)}</title>
<link rel="icon" href="icon.jpg">
<link rel="alternate" type="application/rss+xml" href="feed.xml">
<style>{STYLE}</style>
<h1>{escape(title)}</h1>
{body}"""
    return "text/html; charset=utf-8", document.encode()


def _content(post: SamplePost, home: str) -> str:
    return f'<img src="{home}{post.number}.jpg" alt="">{post.html}'


def _feed(blog: SampleBlog, home: str) -> str:
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0"><channel>
<title>{escape(blog.name)}</title>
<link>{home}</link>
<description>{escape(blog.about)}</description>
<language>{blog.language}</language>
<image><url>{home}icon.jpg</url><title>{escape(blog.name)}</title><link>{home}</link></image>
{"".join(_item(blog, post, home) for post in reversed(blog.posts[-MAX_POSTS_IN_FEED:]))}
</channel></rss>"""


def _item(blog: SampleBlog, post: SamplePost, home: str) -> str:
    audio = f'<enclosure url="{home}{post.number}.wav" type="audio/wav" length="0"/>' if blog.has_audio else ""
    return f"""<item>
<title>{escape(post.title)}</title>
<link>{home}{post.number}.html</link>
<guid>{home}{post.number}.html</guid>
<pubDate>{format_datetime(post.at)}</pubDate>
<description>{escape(_content(post, home))}</description>
{"".join(f"<category>{escape(tag)}</category>" for tag in post.tags)}
{audio}
</item>"""
