"""Proves that a blog is a reader's own, and looks after it."""

from typing import Unpack

from blogwire_client.documents import Blog
from blogwire_client.listing import Listing
from blogwire_client.member_documents import BlogEdit, Claim, OwnBlog, OwnPost, Point, PostEdit, PostState
from blogwire_client.reader import Reader


class Owner(Reader):
    """Acts as a reader who has a blog. Any reader's token will do."""

    def claim(self, blog: int) -> Claim:
        """Returns the proof to put on the blog. Each later call has the server look for that proof."""
        return self.send("POST", "me/blogs/", {"blog": blog})

    def give_up_claim(self, blog: int) -> None:
        self.send("DELETE", f"me/blogs/{blog}/")

    def own_blogs(self) -> Listing[OwnBlog]:
        return self._listing("me/blogs/")

    def own_blog(self, blog: int) -> OwnBlog:
        return self.get(f"me/blogs/{blog}/")

    def own_posts(self, blog: int) -> Listing[OwnPost]:
        """Yields all of the blog's posts, including those that are out of view."""
        return self._listing(f"me/blogs/{blog}/posts/")

    def clicks_by_day(self, blog: int, days: int = 30) -> list[Point]:
        """Returns the clicks on the blog's posts for each of the last days, the oldest first."""
        return self.get("stats/timeseries/", metric="clicks", blog=blog, days=days)["series"][0]["points"]

    def edit_blog(self, blog: int, **changes: Unpack[BlogEdit]) -> Blog:
        """Returns the blog as it now is. A `feed_url` that must wait for an admin is `wanted_feed_url` in the claim."""
        return self.send("PATCH", f"blogs/{blog}/", changes)

    def edit_post(self, post: int, **changes: Unpack[PostEdit]) -> PostState:
        return self.send("PATCH", f"posts/{post}/", changes)

    def set_email(self, blog: int, email: str, language: str | None = None) -> OwnBlog:
        """Asks for an email when the blog's feed breaks, or a move is answered. An empty address stops that."""
        in_language = {} if language is None else {"language": language}
        return self.send("PATCH", f"me/blogs/{blog}/", {"email": email, **in_language})

    def withdraw_move(self, blog: int) -> OwnBlog:
        return self.send("PATCH", f"me/blogs/{blog}/", {"wanted_feed_url": None})

    def leave(self, blog: int) -> None:
        """Takes the blog and its posts off the site. Only an admin can bring them back."""
        self.send("DELETE", f"blogs/{blog}/")
