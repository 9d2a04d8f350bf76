from datetime import UTC, datetime

import pytest

from aggregator.feeds.dates.parsing import read_date


@pytest.mark.parametrize(
    "written",
    [
        "Tue, 16 Nov 2021 14:30:00 GMT",
        "Fri, 16 Nov 21 09:30 EST",
        "2021-11-16T20:00:00+0530",
        "2021-11-16 20:00:00 +0530 +0530",
        "2021-11-16 20:00 IST",
        "2021-11-16 20:00 Asia/Colombo",
        "2021/11/16 14:30",
        "16.11.2021 15:30 MEZ",
        "11/16/2021 2:30 p.m.",
        "November 16th, 2021 at 9:30am ET",
        "Tue Nov 16 2021 20:00:00 GMT+0530 (India Standard Time)",
        "Tue Nov 16 14:30:00 UTC 2021",
        "1637073000",
        "Di, 16 Nov 2021 15:30:00 +0100",
        "mar, 16 nov 2021 15:30:00 +0100",
        "le 16 novembre 2021 à 14h30",
        "16 ноября 2021 г., 17:30 MSK",
        "wt., 16 lis 2021 15:30:00 +0100",
        "2021 නොවැම්බර් 16 ප.ව. 2:30",
        "16 நவம்பர் 2021 14:30",
        "อ., 16 พ.ย. 2564 21:30:00 +0700",
        "2021年11月16日 下午2:30",
        "火, 16 11月 2021 23:30:00 +0900",
        "١٦ نوفمبر ٢٠٢١ ١٤:٣٠",
    ],
)
def test_a_date_is_read_as_sites_write_it(written):
    moment = read_date(written)
    assert moment == datetime(2021, 11, 16, 14, 30, tzinfo=UTC)
    assert moment.tzinfo == UTC


@pytest.mark.parametrize(
    "written",
    [
        "01/02/2024",
        "3 listopada 2020",
        "0001-01-01T00:00:00Z",
        "Thu, 01 Jan 1970 05:30:00 +0530",
        "Mon, 30 Nov -0001 00:00:00 +0000",
        "yesterday",
        "3 hours ago",
        "March 2020",
        "2 March 10:00",
        "2020",
        "31 Feb 2020",
        "2 Mar 2020 10:00 XYZT",
        "2 Mar 2020 10:00 +9900",
        "Invalid Date",
    ],
)
def test_a_doubtful_date_is_none(written):
    assert read_date(written) is None


def test_a_weekday_decides_the_order_of_day_and_month():
    assert read_date("Thu, 01/02/2024") == datetime(2024, 2, 1, tzinfo=UTC)


def test_a_future_date_is_returned_as_it_is():
    assert read_date("2150-01-01") == datetime(2150, 1, 1, tzinfo=UTC)
