"""Tests the About page and the names of categories, from the admin's forms to both APIs."""

from importlib import import_module

from django.apps import apps
from django.contrib.auth import models as auth
from django.db import connection

from aggregator.models import AboutPage, Category
from aggregator.outputs.sync.copying import copy_categories
from aggregator.queries.stats import totals
from aggregator.store import job_state
from aggregator.store.posts import categories

MIGRATION = import_module("aggregator.migrations.0022_about_and_category_names")


def write(admin, language, markdown, **more):
    return admin.post(f"aboutpage/?language={language}", {"markdown": markdown, **more})


def names_in(api, slug):
    return next(category["names"] for category in api.everything("categories/") if category["slug"] == slug)


def test_the_page_is_in_the_language_asked_for_or_the_sites_or_any(admin, api):
    assert api.get("about/?language=si") == {"language": None, "content_html": None}
    write(admin, "ta", "வணக்கம்")
    assert api.get("about/?language=si") == {"language": "ta", "content_html": "<p>வணக்கம்</p>"}
    write(admin, "en", "Hello")
    assert [api.get(f"about/?language={code}")["language"] for code in ("si", "TA", "", "x")] == [
        "en",
        "ta",
        "en",
        "en",
    ]
    write(admin, "si", "## ආයුබෝවන්")
    found = api.graphql('{about(language: "si") {language contentHtml}}')
    assert found == {"about": {"language": "si", "contentHtml": "<h2>ආයුබෝවන්</h2>"}}
    write(admin, "si", " ")
    assert api.get("about/?language=si")["language"] == "en"


def test_html_and_links_that_are_not_to_the_web_stay_text(admin, api):
    write(admin, "en", "<script>x()</script> [a](javascript:x()) [b](mailto:b@a.example)\n[c](https://a.example/)")
    assert api.get("about/")["content_html"] == (
        "<p>&lt;script&gt;x()&lt;/script&gt; [a](javascript:x()) [b](mailto:b@a.example)<br>\n"
        '<a href="https://a.example/" rel="nofollow noopener noreferrer">c</a></p>'
    )


def test_a_preview_or_a_refused_text_saves_nothing(admin):
    page = write(admin, "en", "**Soon**", preview="1")
    assert "<strong>Soon</strong>" in page
    assert "has not been saved" in page
    assert "at most 20000 characters" in write(admin, "en", "x" * 20_001)
    assert admin.call("aboutpage/?language=xx", {"markdown": "Lost"}).status_code == 404
    assert not AboutPage.objects.exists()


def test_writing_the_page_needs_the_permission_that_moderators_get(admin_who_may):
    assert admin_who_may().call("aboutpage/").status_code == 403
    assert admin_who_may("view_aboutpage").call("aboutpage/", {"markdown": "Mine"}).status_code == 403
    # An earlier test that commits may have emptied the table.
    import_module("aggregator.migrations.0008_trusted_front_page").add_moderator_group(apps, None)
    MIGRATION.let_moderators_write(apps, connection.schema_editor())
    granted = auth.Permission.objects.filter(group__name="Moderator").values_list("codename", flat=True)
    assert "Saved." in write(admin_who_may(*granted), "en", "Ours")


def test_a_mirror_writes_its_own_page_and_copies_the_names_of_categories(admin, api, settings):
    settings.UPSTREAM = "http://upstream.example"
    write(admin, "en", "A mirror")
    assert api.get("about/")["content_html"] == "<p>A mirror</p>"
    copy_categories([{"slug": "kites", "name": "Kites"}])
    assert names_in(api, "kites") == {}
    copy_categories([{"slug": "kites", "name": "Kites", "names": {"si": "සරුංගල්"}}])
    assert "සරුංගල්" in admin.get(f"category/{Category.objects.get().pk}/change/")


def test_a_category_is_named_in_each_language_without_sorting_posts_again(admin, api):
    kites = Category.objects.create(slug="kites", name="Kites", names={"ta": "பட்டம்", "fr": "Cerfs-volants"})
    path = f"category/{kites.pk}/change/"
    assert 'value="பட்டம்"' in admin.get(path)
    admin.post(path, {"name": "Kites", "slug": "Kites", "name_in_si": "සරුංගල්", "name_in_ta": ""})
    names = {"si": "සරුංගල්", "fr": "Cerfs-volants"}
    assert names_in(api, "kites") == names
    assert {"slug": "kites", "names": names} in api.graphql("{categories {slug names}}")["categories"]
    (kites,) = [category for category in totals.categories() if category.slug == "kites"]
    assert [kites.name_in(language) for language in ("si", "ta")] == ["සරුංගල්", "Kites"]
    assert job_state.state_of(categories.RULES_JOB) == {}


def test_saving_a_slug_that_had_capitals_sorts_the_posts_again(admin):
    kites = Category.objects.create(slug="Kites", name="Kites")
    admin.post(f"category/{kites.pk}/change/", {"name": "Kites", "slug": "Kites"})
    kites.refresh_from_db()
    assert kites.slug == "kites"
    assert job_state.state_of(categories.RULES_JOB)


def test_the_upgrade_names_the_built_in_categories_but_not_a_renamed_one(api):
    built_in = import_module("aggregator.migrations.0003_first_rows").CATEGORIES
    assert MIGRATION.SINHALA_AND_TAMIL.keys() == built_in.keys()
    Category.objects.all().delete()
    Category.objects.bulk_create([Category(slug="food", name="Food"), Category(slug="sport", name="Cricket")])
    MIGRATION.name_categories(apps, None)
    assert [names_in(api, slug) for slug in ("food", "sport")] == [{"si": "ආහාර", "ta": "உணவு"}, {}]
