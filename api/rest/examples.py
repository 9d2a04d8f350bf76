"""What the page at docs/ fills its requests in with. They name this site's own rows, so each works as it stands."""

from typing import Any

from aggregator.models import Blog, Post
from aggregator.queries.listings.public_fields import Json


def with_examples(schema: Json) -> Json:
    post = Post.objects.public().only("blog_id").order_by("-listed_at", "-pk").first() or Post(pk=1)
    blogs = Blog.objects.public()
    blog = blogs.filter(pk=post.blog_id).first() or blogs.first() or Blog(pk=1, feed_url="https://blog.example/")
    bodies, parameters = _bodies(post, blog), _parameters(post, blog)
    for operation in (it for methods in schema["paths"].values() for it in methods.values()):
        name = operation["operationId"]
        if "requestBody" in operation:
            operation["requestBody"]["content"]["application/json"]["example"] = bodies[name]
        for parameter in operation.get("parameters", ()):
            if (example := parameters.get(name, {}).get(parameter["name"])) is not None:
                parameter["example"] = example
    return schema


def _bodies(post: Post, blog: Blog) -> dict[str, Json]:
    """Those that edit a blog or a post leave it as it is."""
    return {
        "addBlog": {"url": blog.public_feed_url or blog.home_url},
        "editBlog": {"excerpt_only": blog.excerpt_only},
        "editPost": {"hidden": False},
        "submitBlog": {"url": blog.public_feed_url or blog.home_url},
        "addReader": {},
        "markRead": {"all": True, "filter": {"blog": [blog.pk]}},
        "markUnread": {"posts": [post.pk]},
        "addList": {"name": "Best of the week", "filter": {"sort": "popular", "window": "week"}},
        "editList": {"name": "A new name"},
        "claimBlog": {"blog": blog.pk},
        "editOwnBlog": {"email": None},
        "addWebhook": {"url": "https://example.org/hook", "types": ["post.created"], "active": False},
        "editWebhook": {"active": False},
    }


def _parameters(post: Post, blog: Blog) -> dict[str, dict[str, Any]]:
    """No id is given for deleting a post or a blog, nor for what the caller has yet to make."""
    of_posts = ("getPost", "editPost", "listRelatedPosts", "listMentions", "addSaved", "removeSaved")
    of_blogs: tuple[str, ...] = ("getBlog", "editBlog", "refreshBlog", "listPolls")
    of_blogs += ("addFollowing", "removeFollowing", "addMuted", "removeMuted")
    return {
        **{name: {"id": post.pk} for name in of_posts},
        **{name: {"id": blog.pk} for name in of_blogs},
        "unmarkRead": {"posts": [post.pk]},
        "streamChanges": {"seconds": 3},  # the page shows nothing until a response has ended
    }
