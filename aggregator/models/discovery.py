"""Background jobs work these rows out from the posts, and can work all of them out again."""

from django.db import models

from aggregator.models.posts import Post


class Link(models.Model):
    """A page that a public post links to, or the post's own page.

    The row outlives its post, until the job that removes it has counted that page's mentions again.
    """

    pk = models.CompositePrimaryKey("post", "key")
    post = models.ForeignKey(Post, models.DO_NOTHING, related_name="links", db_index=False, db_constraint=False)
    # A hash of the page's address.
    key = models.BigIntegerField()
    # True for the post's own page, and false for one that it links to.
    is_own = models.BooleanField()

    class Meta:
        indexes = [models.Index(fields=["key", "is_own", "post"], name="link_to")]


class StoryPost(models.Model):
    """A post's place in a story, which is a set of posts from several blogs about one thing.

    The row outlives its post, so that a story keeps its id and no other story is ever given it.
    """

    post = models.OneToOneField(Post, models.DO_NOTHING, primary_key=True, related_name="+", db_constraint=False)
    # The story's id, which it took from one of the posts that it began with.
    story = models.BigIntegerField(db_index=True)
    # The post's position in the story. The leading post's is 0, and a post that has left the story has none.
    place = models.IntegerField(null=True)
    # When the story's newest post was listed.
    last_at = models.DateTimeField(db_index=True)
    # If a story ever took this post's id, this is the story that the id means now. The two differ after a merge.
    leads_to = models.BigIntegerField(null=True, db_index=True)


class WordCounts(models.Model):
    """The one row that says how usual each word is. It holds only counts, and none of the words."""

    # A hash of the other fields.
    key = models.BigIntegerField(primary_key=True)
    packed = models.TextField()
    scale = models.FloatField()


class Word(models.Model):
    """A word of the public posts, which can be suggested to a searcher. `store/learning/vocabulary.py` keeps these."""

    # The word as it is stored for search.
    word = models.CharField(max_length=40, primary_key=True)
    # The word in lower case, with its accents and joiners.
    spelling = models.CharField(max_length=80)
    # The key of how it sounds (rules/terms/sounds.py).
    sound = models.CharField(max_length=60)
    # About how many public posts have it.
    posts = models.IntegerField()
    # The number of digits in `posts`. The common words can be indexed by this without each count changing the index.
    magnitude = models.SmallIntegerField()
    # The id of one post that has it.
    example = models.BigIntegerField()

    class Meta:
        indexes = [
            models.Index(fields=["sound"], name="word_sound"),
            models.Index(fields=["magnitude", "word"], condition=models.Q(magnitude__gt=1), name="word_common"),
            models.Index(fields=["example"], name="word_example"),
        ]


class CountedPost(models.Model):
    """A post whose words are counted in `Word.posts`."""

    post_id = models.BigIntegerField(primary_key=True)
