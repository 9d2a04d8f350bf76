"""Lists the served site's addresses for its sitemap. Posts are left to their blogs, whose addresses are canonical."""

from aggregator.models import Blog
from aggregator.outputs.publishing.sitemaps import Location
from aggregator.queries.stats import browsing, totals


def site_locations(home: str) -> list[Location]:
    queries = ["view=blogs", "view=archive", "view=join", "view=about"]
    queries += [f"category={category.slug.lower()}" for category in totals.categories() if category.post_count]
    queries += [f"month={month.month}" for month in browsing.months(browsing.CountFilter(), None)]
    blogs = Blog.objects.public().filter(post_count__gt=0).order_by("pk").values_list("pk", "last_post_at")
    return [
        Location(home),
        *(Location(f"{home}?{query}") for query in queries),
        *(Location(f"{home}?blog={blog_id}", last_post_at) for blog_id, last_post_at in blogs),
    ]
