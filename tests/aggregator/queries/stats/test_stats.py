from aggregator.store.blogs.editing import edit
from aggregator.store.posts.clicks import count_click
from tests.support.sites import ago, item

SINHALA = "අද උදේ අපි ගමට ගියා. ගමන හරිම ලස්සනයි."
ENGLISH = "We took the early bus to the village, and walked up the hill."


def test_totals_and_series_count_what_is_public(member, api):
    shown = member(name="Shown", groups=["Hills"])
    hidden = member(name="Hidden", groups=["Coast"])
    old = item("Old", text=ENGLISH, date=ago(days=3))
    shown.publish(old)
    shown.publish(item("New", text=SINHALA, tags=["cricket"], date=ago(minutes=10)), old)
    hidden.publish(item("Other", text=ENGLISH, tags=["cricket"]))
    count_click(shown.post("New"), "a visitor", "Firefox")
    edit(hidden.id, status="hidden")

    stats = api.get("stats/")
    assert stats["blogs"] == 1
    assert stats["posts"] == 2
    assert stats["clicks"] == 1
    assert stats["posts_last_day"] == 1
    assert stats["polls_last_day"] == 3
    assert stats["freshness"]["posts"] == 1
    assert 600 <= stats["freshness"]["median_seconds"] < 700
    assert api.get("languages/")["results"] == [{"code": "en", "post_count": 1}, {"code": "si", "post_count": 1}]
    categories = api.get("categories/")["results"]
    assert {row["slug"]: row["post_count"] for row in categories if row["post_count"]} == {"sport": 1}
    assert api.get("groups/")["results"] == [{"name": "Hills", "key": "hills", "blog_count": 1}]

    def series(query):
        return {
            line["label"]: [point["value"] for point in line["points"]]
            for line in api.get(f"stats/timeseries/?days=4&{query}")["series"]
        }

    assert series("") == {"all": [1, 0, 0, 1]}
    assert series("by=language") == {"en": [1, 0, 0, 0], "si": [0, 0, 0, 1]}
    assert series("by=category") == {"Sport": [0, 0, 0, 1]}
    assert series("metric=clicks&by=category") == {"Sport": [0, 0, 0, 1]}
    assert series("metric=clicks&by=blog") == {"Shown": [0, 0, 0, 1]}
    assert series("metric=freshness")["all"][:3] == [None] * 3
    assert len(series("interval=hour")["all"]) == 96


def test_topics_are_terms_that_several_blogs_have_just_taken_up(member, api):
    for n, (english, sinhala, chinese) in enumerate([("up north", "ආවා", "来了"), ("again", "ගැන", "过后")]):
        titles = {
            f"Weekly notes: the Flood {english}": ENGLISH,
            f"ගංවතුර {sinhala}": SINHALA,
            f"台风{chinese}": "今天的天气非常不好，我们都在家里。",
        }
        news = [
            item(title, f"https://blog{n}.example/{k}", text=text, date=ago(hours=k + 1))
            for k, (title, text) in enumerate(titles.items())
        ]
        usual = [
            item("Weekly notes", f"https://blog{n}.example/w{k}", text=ENGLISH, date=ago(days=7 * k)) for k in (1, 2)
        ]
        member().publish(*news, *usual)
    member().publish(*(item(f"Mango {n}", text=ENGLISH, date=ago(hours=n + 1)) for n in range(3)))
    topics = api.get("stats/topics/")["results"]
    assert {(topic["term"], topic["language"]) for topic in topics} == {
        ("Flood", "en"),
        ("ගංවතුර", "si"),
        ("台风", "zh"),
    }
    assert [len(api.everything(topic["posts_url"])) for topic in topics] == [2, 2, 2]


def test_a_topic_is_the_whole_phrase_and_its_link_gives_only_the_posts_that_it_counted(member, api):
    titles = ["The Bank of Ceylon strike: day 2", "Why the Bank of Ceylon strike matters", "A bank in the town"]
    for n, title in enumerate(titles):
        member().publish(
            item(title, f"https://blog{n}.example/1", text=f"{ENGLISH} {titles[0]}", date=ago(hours=n + 1))
        )
    found = api.get("stats/topics/")["results"]
    assert [(topic["term"], topic["blogs"], topic["posts"]) for topic in found] == [("Bank of Ceylon strike", 2, 2)]
    assert [post["title"] for post in api.everything(found[0]["posts_url"])] == titles[:2]
