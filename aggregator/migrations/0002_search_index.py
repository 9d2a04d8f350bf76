"""Each database's full-text index on `SearchText.words`, which are already folded and split at spaces."""

from typing import Any

from django.db import migrations

FORGET = "INSERT INTO aggregator_search (aggregator_search, rowid, words) VALUES ('delete', old.post_id, old.words);"
LEARN = "INSERT INTO aggregator_search (rowid, words) VALUES (new.post_id, new.words);"
CREATE = {
    "postgresql": [
        "CREATE INDEX search_words ON aggregator_searchtext"
        " USING gin (array_to_tsvector(string_to_array(trim(words), ' ')))",
    ],
    # The ascii tokenizer takes every other character for a letter, so it cuts no Sinhala or Tamil word.
    "sqlite": [
        "CREATE VIRTUAL TABLE aggregator_search USING fts5(words, content=aggregator_searchtext,"
        " content_rowid=post_id, tokenize=ascii, detail=none, columnsize=0)",
        f"CREATE TRIGGER search_insert AFTER INSERT ON aggregator_searchtext BEGIN {LEARN} END",
        f"CREATE TRIGGER search_delete AFTER DELETE ON aggregator_searchtext BEGIN {FORGET} END",
        f"CREATE TRIGGER search_update AFTER UPDATE ON aggregator_searchtext BEGIN {FORGET} {LEARN} END",
    ],
}


def create_index(apps: Any, editor: Any) -> None:
    for statement in CREATE[editor.connection.vendor]:
        editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("aggregator", "0001_initial")]
    operations = [migrations.RunPython(create_index)]
