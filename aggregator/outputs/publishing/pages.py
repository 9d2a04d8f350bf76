"""Makes the files of the static site, which needs no Blogwire to serve it.

The variables that the templates are given are documented for themes, and must keep their names.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.db.models import Q

from aggregator.core.catalogues import ENGLISH, catalogue
from aggregator.core.hashing import hash64
from aggregator.core.local_time import day_of
from aggregator.models import Blog, Post
from aggregator.outputs.publishing import contexts, feed_entries, formulas, sitemaps
from aggregator.outputs.publishing.feed_entries import load_for_feed
from aggregator.outputs.publishing.feed_formats import FEED_FORMATS
from aggregator.outputs.publishing.feed_headers import FeedHeader
from aggregator.outputs.publishing.folder import FileCounts, SiteFile, write_folder
from aggregator.outputs.publishing.last_run import LastRun, MadePage, fingerprint
from aggregator.outputs.publishing.older_pages import POSTS_PER_PAGE, OlderPage, cut_archive, link_after, months_of
from aggregator.outputs.publishing.theme import Theme
from aggregator.queries.about import about_page
from aggregator.queries.listings.filters import PostFilter
from aggregator.queries.listings.post_rows import CONTENT_SIZE, PostRows
from aggregator.queries.listings.posts import add_content_sizes, list_posts, load_content
from aggregator.queries.listings.public_fields import Json
from aggregator.rules.blogrolls.opml import write_opml
from aggregator.store.blogs.listed import public_members

POSTS_PER_FEED = 50
# An operator may well have made these files. Theirs then serves in place of ours, in the folder or in a theme.
OPTIONAL_FILES = frozenset({"robots.txt", "sitemap.xml", "about.html", "subscribe.html"})
LINKS = {
    "home": "index.html",
    "archive": "archive.html",
    "members": "members.html",
    "subscribe": "subscribe.html",
    "atom": "atom.xml",
    "rss": "rss20.xml",
    "opml": "opml.xml",
}
# These values of a blog change with each of its posts. The built-in templates show them only on the blog's own
# page, apart from the month of its last post in the list of members.
COUNTS_OF_A_BLOG = ("post_count", "last_post_at")


def publish(folder: Path, theme: Theme) -> FileCounts:
    """Brings the folder up to date. The caller must see to it that only one run writes to the folder at a time."""
    pages = StaticPages(theme, folder)
    counts = write_folder(folder, _site_files(theme, pages), OPTIONAL_FILES)
    pages.last_run.save()
    return counts


def _site_files(theme: Theme, pages: "StaticPages") -> Iterator[SiteFile]:
    """Yields every file of the site. The pages that visitors start from come after the files that they link to."""
    asset_names = set()
    for name, content in theme.assets():
        asset_names.add(name)
        yield name, content
    yield from pages.files()
    yield from (file for file in _files_for_crawlers(pages.addresses) if file[0] not in asset_names)


class StaticPages:
    def __init__(self, theme: Theme, folder: Path) -> None:
        self.theme = theme
        self.words = catalogue()
        self.about = about_page(self.words.code)
        self.links = LINKS | {"about": "about.html" if self.about else ""}
        self.site = contexts.site_context(settings.SITE_URL)
        self.last_run = LastRun(folder, self._common_recipe())
        blogs = Blog.objects.public().prefetch_related("groups").order_by("sort_name", "pk")
        self.blogs = {blog.pk: contexts.blog_context(blog, f"blog-{blog.pk}.html") for blog in blogs}
        self.blog_recipes = self._recipes_of_blogs()
        self.formula_files: set[str] = set()
        self.addresses: list[str] = []  # These are the public addresses of the pages so far.

    def _common_recipe(self) -> int:
        wordings = [hash64(each.file.read_bytes()) for each in (self.words, catalogue(ENGLISH))]
        zone = settings.SITE_TIME_ZONE.key
        return fingerprint(self.theme.fingerprint(), self.words.code, wordings, zone, self.site, self.links)

    def files(self) -> Iterator[SiteFile]:
        words = self.words
        members = list(self.blogs.values())
        older_pages = cut_archive()
        yield from map(self._blog_page, members)
        yield from self._older_pages(older_pages)
        yield self._render("archive.html", "archive.html", words.say("Archive"), months=months_of(older_pages))
        yield self._members_page(members)
        yield "opml.xml", write_opml(public_members(), settings.SITE_NAME)
        if self.about:
            yield self._render("about_page.html", "about.html", words.say("About"), about=self.about)

        latest = list_posts(PostFilter(), None, POSTS_PER_FEED, None, content=False, load=load_for_feed).items
        add_content_sizes(latest)
        _add_content(latest)
        yield from _feeds(latest)
        yield self._render("subscribe_page.html", "subscribe.html", words.say("Subscribe"))
        front_page = latest[:POSTS_PER_PAGE]
        older = link_after(front_page, older_pages)
        home, _ = self._page_of_posts("index.html", "index.html", "", front_page, older=older, members=members)
        yield from formulas.files_matching(self.formula_files)
        yield home

    def _members_page(self, members: list[Json]) -> SiteFile:
        file = LINKS["members"]
        months = [day_of(blog["last_post_at"]).replace(day=1) if blog["last_post_at"] else None for blog in members]
        recipe = fingerprint(list(self.blog_recipes.values()), months)
        if self._keep(file, recipe):
            return file, None
        self.last_run.note(file, MadePage(recipe, formula_files=[]))
        return self._render("members.html", file, self.words.say("Members"), members=members)

    def _blog_page(self, blog: Json) -> SiteFile:
        file = blog["page"]
        recipe = fingerprint(blog)
        if blog["id"] not in self.last_run.blog_ids_with_changed_posts and self._keep(file, recipe):
            return file, None
        of_blog = PostFilter(blog=(blog["id"],))
        posts = list_posts(of_blog, None, POSTS_PER_PAGE, None, content=False, load=load_for_feed).items
        self.last_run.note(file, MadePage(recipe, formula_files=[]))
        return self._render(
            "blog_page.html",
            file,
            blog["name"],
            subject=contexts.describe_blog(blog, self.words),
            picture=_picture_of(posts) or blog["image_url"],
            blog=blog,
            posts=[contexts.card_context(post, blog) for post in posts],
        )

    def _older_pages(self, pages: list[OlderPage]) -> Iterator[SiteFile]:
        for index, page in enumerate(pages):
            newer = pages[index - 1].file if index > 0 else "index.html"
            older = pages[index + 1].file if index + 1 < len(pages) else ""
            recipe = fingerprint(page.post_ids, list(map(self.blog_recipes.get, page.blog_ids)), newer, older)
            if self.last_run.changed_post_ids.isdisjoint(page.post_ids) and self._keep(page.file, recipe):
                yield page.file, None
                continue
            made, formula_files = self._page_of_posts(
                "older.html",
                page.file,
                self._title_of(page),
                _load_posts(page.post_ids),
                month=page.month,
                number=page.number,
                newer=newer,
                older=older,
            )
            self.last_run.note(page.file, MadePage(recipe, formula_files))
            yield made

    def _recipes_of_blogs(self) -> dict[int, int]:
        """Returns a fingerprint of what any page but its own can show of each blog."""
        unshown = {} if self.theme.own_files_mention(COUNTS_OF_A_BLOG) else dict.fromkeys(COUNTS_OF_A_BLOG)
        return {blog_id: fingerprint(blog | unshown) for blog_id, blog in self.blogs.items()}

    def _title_of(self, page: OlderPage) -> str:
        title = self.words.month_in_words(page.month) if page.month else self.words.say("Undated")
        if page.number > 1:
            return self.words.say("{month}, part {number}", month=title, number=page.number)
        return title

    def _keep(self, file: str, recipe: int) -> bool:
        """Takes over a page from the last run if that run made it by the same recipe, and returns whether it did."""
        page = self.last_run.unchanged_page(file, recipe)
        if page is None:
            return False
        self.last_run.note(file, page)
        self.formula_files.update(page.formula_files)
        self._note_address(file)
        return True

    def _page_of_posts(
        self, template: str, file: str, title: str, posts: Sequence[Post], **context: Any
    ) -> tuple[SiteFile, list[str]]:
        """Returns the page, and the patterns of the files that it needs for its formulas."""
        # A post's blog is missing if it became public after the blogs were read.
        shown = [contexts.post_context(post, self.blogs[post.blog_id]) for post in posts if post.blog_id in self.blogs]
        formula_files = formulas.patterns_needed(shown)
        self.formula_files.update(formula_files)
        context |= {"posts": shown, "formulas": formulas.for_page(formula_files)}
        return self._render(template, file, title, picture=_picture_of(posts), **context), formula_files

    def _render(
        self, template: str, file: str, title: str, *, subject: str = "", picture: str = "", **context: Any
    ) -> SiteFile:
        url = self._note_address(file)
        head = contexts.Head(
            language=self.words.code,
            feed=LINKS["atom"],
            title=title,
            subject=subject,
            url=url,
            canonical=url,
            picture=picture,
        )
        return file, self.theme.render(template, site=self.site, page=head, links=self.links, file=file, **context)

    def _note_address(self, file: str) -> str:
        """Notes a page's public address for the sitemap, and returns it. It is empty if the site has no address."""
        if not settings.SITE_URL:
            return ""
        url = settings.SITE_URL if file == "index.html" else settings.SITE_URL + file
        self.addresses.append(url)
        return url


def _picture_of(posts: Sequence[Post]) -> str:
    pictured = contexts.first_pictured(posts)
    return pictured.image_url if pictured else ""


def _files_for_crawlers(addresses: list[str]) -> Iterator[SiteFile]:
    """Yields the sitemap, which needs the site's address, and robots.txt, which counts only at the root of a host."""
    if not settings.SITE_URL:
        return
    locations = [sitemaps.Location(address) for address in addresses]
    for number in sitemaps.part_numbers(locations):
        yield sitemaps.name_of_part(number), sitemaps.write_part(locations, number)
    yield "sitemap.xml", sitemaps.write_sitemap(locations, settings.SITE_URL)
    if urlsplit(settings.SITE_URL).path == "/":
        yield "robots.txt", sitemaps.write_robots(f"{settings.SITE_URL}sitemap.xml")


def _feeds(posts: Sequence[Post]) -> Iterator[SiteFile]:
    entries = feed_entries.of_posts(posts)
    for feed_format in FEED_FORMATS.values():
        if feed_format.static_file:
            header = FeedHeader(
                title=settings.SITE_NAME,
                description=f"Posts of {settings.SITE_NAME}",
                home=settings.SITE_URL or "./",
                url=settings.SITE_URL + feed_format.static_file if settings.SITE_URL else "",
            )
            yield feed_format.static_file, feed_format.write(header, entries)


def _load_posts(post_ids: Sequence[int]) -> list[Post]:
    """Returns the posts with their content, in the order given, leaving out any that has just been hidden."""
    rows = PostRows(load_for_feed, size=CONTENT_SIZE)
    found = {post.pk: post for post in rows.matching(Q(pk__in=list(post_ids)))}
    posts = [found[post_id] for post_id in post_ids if post_id in found]
    _add_content(posts)
    return posts


def _add_content(posts: Sequence[Any]) -> None:
    """Loads the posts' content. If that would make a page too large, the longest posts are left with their excerpts."""
    shortest_first = sorted(posts, key=lambda post: post.content_size)
    loaded_count = load_content(shortest_first)
    for post in shortest_first[loaded_count:]:
        post.content_html = ""
