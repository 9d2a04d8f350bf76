import pytest
from django.db import connection

from aggregator.core.db.statistics import refresh_statistics
from aggregator.models import Post, ReportedPost
from aggregator.queries.read_state import is_read_by
from tests.support.sites import item

pytestmark = pytest.mark.embedded


def test_a_table_of_one_row_is_still_read_by_its_index(blog, reader):
    post = blog.publish(item("Tea")).post("Tea")
    reader.post("me/read/", {"posts": [post.pk]}, 204)
    refresh_statistics()
    assert "SCAN" not in Post.objects.filter(is_read_by(1), blog=blog.id, blog__name="A blog").explain()


def test_an_empty_table_is_not_taken_for_a_larger_one_than_the_posts(blog):
    blog.publish(item("Tea"))
    refresh_statistics()
    with connection.cursor() as cursor:
        cursor.execute("UPDATE sqlite_stat1 SET stat = '500000 1' WHERE tbl = 'aggregator_post'")
        cursor.execute("ANALYZE sqlite_master")
    assert "SCAN aggregator_post" not in ReportedPost.objects.select_related("post").explain()


def test_a_posts_long_columns_come_last(db):
    with connection.cursor() as cursor:
        columns = connection.introspection.get_table_description(cursor, Post._meta.db_table)
    assert {column.name for column in columns[-2:]} == set(Post.TEXTS)
