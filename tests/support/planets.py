"""Builds entries as Planet Venus keeps them in its cache and splices them into its feed."""

from html import escape

ATOM = 'xmlns="http://www.w3.org/2005/Atom" xmlns:planet="http://planet.intertwingly.net/"'


def source(feed_url="", site="", name="", location=""):
    links = (("self", feed_url), ("alternate", site))
    return (
        "<source>"
        + "".join(f'<link rel="{relation}" href="{escape(url)}"/>' for relation, url in links if url)
        + "<title>What the feed calls itself</title><author><name>Ann</name></author>"
        + (f"<planet:name>{escape(name)}</planet:name>" if name else "")
        + (f"<planet:http_location>{escape(location)}</planet:http_location>" if location else "")
        + "</source>"
    )


def entry(title, of_source, guid=None, date="2015-03-02T08:00:00Z", text="<p>Some <b>old</b> words.</p>"):
    link = f"https://blog.example/{title.lower().replace(' ', '-')}"
    return (
        f'<entry {ATOM}><id>{guid or link}</id><link href="{link}" rel="alternate" type="text/html"/>'
        f'<title>{title}</title><content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">{text}</div></content>'
        f'<updated planet:format="March 02">{date}</updated><published>{date}</published>{of_source}</entry>'
    )


def write_cache(folder, entries):
    (folder / "sources").mkdir(parents=True)
    (folder / "sources" / "blog.example,feed").write_text(f"<feed {ATOM}><title>No posts here</title></feed>")
    for number, text in enumerate(entries):
        (folder / f"blog.example,{number}.gz").write_text(f'<?xml version="1.0" encoding="utf-8"?>{text}')
    return folder
