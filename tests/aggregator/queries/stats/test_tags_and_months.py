from tests.support.sites import item


def test_tags_are_spelt_as_their_newest_public_post_has_them_and_months_lead_to_their_posts(blog, api, staff):
    blog.publish(
        item("Secret", date="2025-01-05", tags=["HILL COUNTRY", "Private"]),
        item("New", date="2024-12-31T23:59", tags=["Hill Country", "C++"]),
        item("Old", date="2024-12-01", tags=["hill-country"]),
        item("Undated"),
    )
    staff.expect(200, "PATCH", f"posts/{blog.post('Secret').pk}/", {"hidden": True})
    assert api.everything("tags/?limit=1") == [
        {"name": "Hill Country", "key": "hill country", "post_count": 2},
        {"name": "C++", "key": "c++", "post_count": 1},
    ]
    (month,) = api.everything("archive/")
    assert month == {"month": "2024-12", "post_count": 2, "after": "2024-12-01", "before": "2025-01-01"}
    assert api.titles("after={after}&before={before}".format(**month)) == ["New", "Old"]
    assert api.graphql("{ tags(offset: 1) { name } archive { month postCount } }") == {
        "tags": [{"name": "C++"}],
        "archive": [{"month": "2024-12", "postCount": 2}],
    }


def test_tags_that_tie_come_once_each(blog, api):
    tags = ["a b", "a.c", "aa", "c", "c++", "ca", "ගම"]
    blog.publish(item("One", tags=tags))
    assert [tag["key"] for tag in api.everything("tags/?limit=2")] == tags
