from aggregator.store.blogs import removing
from aggregator.store.credentials import new_reader
from tests.support.api import Api
from tests.support.sites import item


def heard(reader, cursor, query=""):
    """Returns the type and id of each change that REST gives, having checked that GraphQL gives the same."""
    page = reader.get(f"changes/?following=true&since={cursor}{query}")
    changes = [(change["type"], change["id"]) for change in page["results"]]
    if not query:
        answer = reader.graphql(f'{{ changes(following: true, since: "{cursor}") {{ results {{ type id }} }} }}')
        assert [(change["type"], change["id"]) for change in answer["changes"]["results"]] == changes
    return changes


def test_each_reader_hears_of_the_blogs_that_they_follow_at_present(member, api, reader):
    one, other = member().publish(), member().publish()
    neighbour = Api(new_reader())
    cursor = api.get("changes/")["cursor"]
    other.publish(item("Other"))
    one.publish(item("One"))
    assert heard(reader, cursor) == []
    reader.expect(204, "PUT", f"me/following/{one.id}/")
    neighbour.expect(204, "PUT", f"me/following/{other.id}/")
    assert heard(reader, cursor) == [("post.created", one.posts[0].pk)]
    assert heard(neighbour, cursor) == [("post.created", other.posts[0].pk)]
    assert heard(reader, cursor, "&limit=1") == [("post.created", one.posts[0].pk)]
    assert heard(reader, cursor, f"&blog={other.id}") == []
    reader.expect(204, "DELETE", f"me/following/{one.id}/")
    assert heard(reader, cursor) == []


def test_only_the_followers_of_a_deleted_blog_hear_of_it(member, api, reader):
    followed, other = member().publish(item("One")), member().publish(item("Other"))
    (post,) = followed.posts
    reader.expect(204, "PUT", f"me/following/{followed.id}/")
    cursor = api.get("changes/")["cursor"]
    removing.remove(followed.id)
    removing.remove(other.id)
    assert heard(reader, cursor) == [("post.removed", post.pk), ("blog.removed", followed.id)]
    assert heard(Api(new_reader()), cursor) == []


def test_a_muted_blog_sends_only_its_removals(blog, api, reader, staff):
    blog.publish()
    for kind in ("following", "muted"):
        reader.expect(204, "PUT", f"me/{kind}/{blog.id}/")
    cursor = api.get("changes/")["cursor"]
    (post,) = blog.publish(item("One")).posts
    staff.expect(200, "PATCH", f"posts/{post.pk}/", {"hidden": True})
    assert heard(reader, cursor) == [("post.removed", post.pk)]


def test_without_a_readers_token_it_is_refused_as_a_listing_is(api, staff):
    for caller in (api, staff):
        refusal = caller.get("posts/?following=true", 400)
        assert caller.get("changes/?following=true", 400) == refusal
        assert caller.get("changes/stream/?following=true", 400) == refusal
        assert "reader's token" in caller.graphql("{ changes(following: true) { cursor } }", 400)
