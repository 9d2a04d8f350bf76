from django.db import transaction
from django.db.models import Sum

from aggregator.models import Blog, Post, Total
from aggregator.operations import recounting


def assert_totals_equal_a_recount():
    kept = set(Total.objects.values_list())
    with transaction.atomic():
        recounting.recount()
        assert kept == set(Total.objects.values_list())
        transaction.set_rollback(True)
    clicked = Post.objects.public().filter(clicks__gt=0).values_list("blog").annotate(Sum("clicks"), Sum("visits"))
    assert set(Blog.objects.filter(clicks__gt=0).values_list("pk", "clicks", "visits")) == set(clicked)
