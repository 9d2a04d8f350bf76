"""Maps the Google Reader API's paths to their views."""

from django.urls import include, path, re_path

from api.greader import feeds, marking, signing_in, streams

reader_patterns = [
    path("token", signing_in.form_token),
    path("user-info", signing_in.user_info),
    path("tag/list", feeds.tag_list),
    path("rename-tag", feeds.change_nothing),
    path("disable-tag", feeds.change_nothing),
    path("subscription/list", feeds.subscription_list),
    path("subscription/export", feeds.export),
    path("subscription/import", feeds.import_list),
    path("subscription/quickadd", feeds.quick_add),
    path("subscription/edit", feeds.edit_subscription),
    path("unread-count", streams.unread_count),
    path("stream/items/ids", streams.stream_ids),
    path("stream/items/contents", streams.item_contents),
    re_path(r"^stream/contents/?(?P<stream>.*)$", streams.stream_contents),
    path("edit-tag", marking.edit_tag),
    path("mark-all-as-read", marking.mark_all_as_read),
]

# People give an app the site's address or FreshRSS's path, with or without a last slash, and some apps add that path.
START = r"^(?:/?api/greader\.php/){0,2}/?"

urlpatterns = [
    re_path(rf"{START}accounts/ClientLogin$", signing_in.client_login),
    re_path(rf"{START}reader/api/0/", include(reader_patterns)),
]
