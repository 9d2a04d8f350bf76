from aggregator.store.credentials import new_reader
from tests.support.api import Api


def test_only_a_proved_owner_sees_how_many_follow_the_blog(own, reader, member):
    fan, former_fan, critic = (Api(new_reader()) for _ in range(3))
    for someone in (fan, former_fan):
        someone.expect(204, "PUT", f"me/following/{own.id}/")
    former_fan.expect(204, "DELETE", f"me/following/{own.id}/")
    critic.expect(204, "PUT", f"me/muted/{own.id}/")
    critic.expect(204, "PUT", f"me/following/{member().id}/")
    assert reader.get(f"me/blogs/{own.id}/")["followers"] == 1
    assert reader.graphql("{ ownBlogs { followers } }") == {"ownBlogs": [{"followers": 1}]}
    assert critic.post("me/blogs/", {"blog": own.id})["followers"] is None
