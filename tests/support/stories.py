"""Makes a story for tests that need one to exist, and do not care how it was found."""

from aggregator.models import StoryPost


def story_of(*posts):
    """Stores a story of these posts, which must be of two blogs or more, and returns its id."""
    story_id = posts[0].pk
    for place, post in enumerate(posts):
        StoryPost.objects.create(post=post, story=story_id, place=place, last_at=post.listed_at)
    return story_id
