"""Makes the small site that the feed readers sync with, and acts on it as a reader does through the REST API."""

from aggregator.models import Change, Post
from tests.support.sites import ago, item

HILL = "Hill Notes"
COAST = "මුහුද"
FOLDER = "Tea & Travel"
RAIN_TEXT = "<p>It <em>rained</em> in නුවර.</p><p>" + "It went on raining. " * 100 + "Then it stopped.</p>"


def backdate_arrivals(moment):
    """Makes every post that has arrived since a moment seem to have arrived at that moment."""
    Post.objects.filter(found_at__gt=moment).update(found_at=moment)
    Change.objects.filter(at__gt=moment).update(at=moment)


class Planet:
    def __init__(self, member, reader):
        self.reader = reader
        self.rain_date = ago(hours=3)
        self.rain = item("Rain", text=RAIN_TEXT, date=self.rain_date)
        self.tea = item("Tea", text="We had tea.", date=ago(days=2))
        self.hill = member(groups=[FOLDER], name=HILL).publish(self.rain, self.tea)
        # This feed's address has a query, which an app may fail to escape. The test's server finds pages without it.
        self.coast = member(path="/coast?feed=rss&lang=si", name=COAST, site="https://coast.example/")
        self.coast.site.pages["/coast"] = lambda seen: self.coast.site.pages[self.coast.path]
        self.coast.publish(item("Waves", "https://coast.example/waves", text="They were high.", date=ago(hours=5)))

    def publish_late_post(self):
        """Adds a post with an older date than any other."""
        self.hill.publish(self.rain, self.tea, item("Late", text="It was mislaid.", date=ago(days=45)))

    def id_of(self, title):
        return Post.objects.get(title=title).pk

    def mark(self, title, read):
        self.reader.post("me/read/" if read else "me/unread/", {"posts": [self.id_of(title)]}, status=204)

    def bookmark(self, title, saved):
        self.reader.expect(204, "PUT" if saved else "DELETE", f"me/saved/{self.id_of(title)}/")

    def unread_titles(self):
        return sorted(self.reader.titles("unread=true"))

    def saved_titles(self):
        return sorted(self.reader.titles("saved=true"))

    def muted_ids(self):
        return [pick["id"] for pick in self.reader.get("me/muted/")["results"]]
