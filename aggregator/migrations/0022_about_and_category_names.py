"""The About page, and categories' names by language. A language model wrote the Sinhala and Tamil names."""

from typing import Any

from django.db import migrations, models

SINHALA_AND_TAMIL = {
    "Technology": ("තාක්ෂණය", "தொழில்நுட்பம்"),
    "Travel": ("සංචාර", "பயணம்"),
    "Politics": ("දේශපාලනය", "அரசியல்"),
    "Sport": ("ක්‍රීඩා", "விளையாட்டு"),
    "Poetry": ("කවි", "கவிதை"),
    "Books": ("පොත්", "புத்தகங்கள்"),
    "Food": ("ආහාර", "உணவு"),
    "Entertainment": ("විනෝදාස්වාදය", "பொழுதுபோக்கு"),
    "Art": ("කලාව", "கலை"),
    "Science": ("විද්‍යාව", "விஞ்ஞானம்"),
    "Nature": ("සොබාදහම", "இயற்கை"),
    "Business": ("ව්‍යාපාර", "வணிகம்"),
    "Education": ("අධ්‍යාපනය", "கல்வி"),
    "Health": ("සෞඛ්‍යය", "சுகாதாரம்"),
    "History": ("ඉතිහාසය", "வரலாறு"),
    "Faith": ("ආගම", "சமயம்"),
    "News": ("පුවත්", "செய்திகள்"),
    "Personal": ("පෞද්ගලික", "தனிப்பட்டவை"),
}


def name_categories(apps: Any, editor: Any) -> None:
    """A category that an admin has renamed may now mean something else, so it is found by its name, not its slug."""
    for name, (sinhala, tamil) in SINHALA_AND_TAMIL.items():
        apps.get_model("aggregator", "Category").objects.filter(name=name).update(names={"si": sinhala, "ta": tamil})


def let_moderators_write(apps: Any, editor: Any) -> None:
    """A group of that name which may not edit categories is the operator's own, or was narrowed, and stays as it is."""
    groups = apps.get_model("auth", "Group").objects.filter(name="Moderator", permissions__codename="change_category")
    for group in groups:
        content_types = apps.get_model("contenttypes", "ContentType").objects
        kind, _ = content_types.get_or_create(app_label="aggregator", model="aboutpage")
        for verb in ("view", "change"):
            permission, _ = apps.get_model("auth", "Permission").objects.get_or_create(
                content_type=kind, codename=f"{verb}_aboutpage", defaults={"name": f"Can {verb} About page"}
            )
            group.permissions.add(permission)
    if editor.connection.vendor == "postgresql":  # PostgreSQL alters no table that has checks pending.
        editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("aggregator", "0021_picture_details")]
    operations = [
        migrations.CreateModel(
            "AboutPage",
            [
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("language", models.CharField(max_length=20, unique=True)),
                ("markdown", models.TextField()),
            ],
            {
                "default_permissions": ("view", "change"),
                "verbose_name": "About page",
                "verbose_name_plural": "About page",
            },
        ),
        migrations.AddField("category", "names", models.JSONField(default=dict, db_default={})),
        migrations.RunPython(name_categories),
        migrations.RunPython(let_moderators_write),
    ]
