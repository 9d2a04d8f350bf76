"""The change log's counter, and the categories that a new site starts with."""

from typing import Any

from django.db import migrations

CATEGORIES = {
    "Technology": "tech, technology, programming, software, coding, computer*, internet, linux, open source, foss, "
    "python, java, javascript, android, ai, machine learning, web development, gadgets, තාක්ෂණ*, පරිගණක*, "
    "தொழில்நுட்ப*, கணினி",
    "Travel": "travel*, trip, trips, tourism, hiking, backpacking, සංචාර*, චාරිකා*, பயண*, சுற்றுலா",
    "Politics": "politic*, election*, government, parliament, democracy, human rights, දේශපාලන*, මැතිවරණ*, அரசியல், தேர்தல்",
    "Sport": "sport, sports, cricket, football, rugby, athletics, olympics, ක්‍රීඩා, ක්‍රිකට්, விளையாட்டு, கிரிக்கெட்",
    "Poetry": "poetry, poem, poems, haiku, verse, කවි, කවිය, නිසඳැස්, කාව්‍ය*, கவிதை*",
    "Books": "book, books, book review*, literature, reading, fiction, short stor*, පොත්, සාහිත්‍ය*, කෙටිකතා, "
    "කෙටි කතා, புத்தக*, இலக்கிய*, சிறுகதை*",
    "Food": "food, recipe, recipes, cooking, baking, restaurant*, කෑම, ආහාර, සූප*, உணவு, சமையல்",
    "Entertainment": "entertainment, film, films, movie*, cinema, music, tv, television, theatre, සිනමා*, චිත්‍රපට*, "
    "සංගීත*, சினிமா, திரைப்பட*, இசை",
    "Art": "art, arts, photo, photos, photography, painting, drawing, design, කලා, කලාව, ඡායාරූප*, கலை, புகைப்பட*",
    "Science": "science, physics, biology, astronomy, mathematics, maths, research, විද්‍යා, විද්‍යාව, அறிவியல்",
    "Nature": "nature, environment, wildlife, birds, climate*, conservation, පරිසර*, සොබාදහම, இயற்கை, சுற்றுச்சூழல்",
    "Business": "business, economy, economics, finance, investing, startup*, marketing, ව්‍යාපාර, ආර්ථික*, வணிக*, பொருளாதார*",
    "Education": "education, school, university, teaching, learning, අධ්‍යාපන*, கல்வி",
    "Health": "health, medicine, fitness, mental health, සෞඛ්‍ය*, ஆரோக்கிய*, மருத்துவ*",
    "History": "history, archaeology, heritage, ඉතිහාස*, වංශකතා, வரலாறு",
    "Faith": "faith, religion, buddhism, hinduism, islam, christianity, spirituality, ආගම, බුදු දහම, ஆன்மீக*, ஆன்மிக*",
    "News": "news, current affairs, පුවත්, செய்தி, செய்திகள்",
    "Personal": "personal, life, diary, family, musings, memories, ජීවිතය, මතක, අත්දැකීම්, வாழ்க்கை, அனுபவ*",
}


def add_rows(apps: Any, editor: Any) -> None:
    apps.get_model("aggregator", "ChangeLog").objects.create(pk=1)
    for name, rules in CATEGORIES.items():
        apps.get_model("aggregator", "Category").objects.create(slug=name.lower(), name=name, rules=rules)


class Migration(migrations.Migration):
    dependencies = [("aggregator", "0002_search_index")]
    operations = [migrations.RunPython(add_rows)]
