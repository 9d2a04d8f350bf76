"""Reads what a page says to search engines and link previews."""

from xml.etree import ElementTree


def meta(page, name):
    tag = page.css_first(f'meta[name="{name}"], meta[property="{name}"]')
    return tag.attributes["content"] if tag else None


def canonical(page):
    link = page.css_first("link[rel=canonical]")
    return link.attributes["href"] if link else None


def sitemap_urls(content):
    return [
        node.text for node in ElementTree.fromstring(content).iter("{http://www.sitemaps.org/schemas/sitemap/0.9}loc")
    ]
