import pytest
from django.utils import timezone

from aggregator.models import Device, Reader, StaffToken
from aggregator.store import credentials

pytestmark = pytest.mark.django_db


def test_a_staff_token_or_a_readers_is_found_in_one_query(django_assert_num_queries):
    for secret, kind in [(credentials.issue(StaffToken(name="Mine")), StaffToken), (credentials.new_reader(), Reader)]:
        with django_assert_num_queries(1):
            assert isinstance(credentials.identify(f"Bearer {secret}"), kind)


def test_a_tokens_prefix_does_not_decide_whose_it_is():
    staff = StaffToken.objects.create(name="Mine", secret_hash=credentials.hash_of("bw_one"))
    device = Device.objects.create(
        reader=Reader.objects.create(seen_on=timezone.now().date()), secret_hash=credentials.hash_of("bw_staff_two")
    )
    assert credentials.identify("Bearer bw_one") == staff
    assert credentials.identify("Bearer bw_staff_two") == device.reader
