import json
import logging
import time

import pytest
from django.db import OperationalError, connection
from prometheus_client.parser import text_string_to_metric_families

from aggregator.outputs.sync import mirroring
from aggregator.store import job_state
from aggregator.store.credentials import new_reader
from backend.logs import JsonFormatter
from tests.support.sites import ago, item


def test_health_fails_when_polling_has_stalled_but_not_when_a_long_queue_moves(member, api):
    waiting = member()
    moving = member()
    assert api.get("/healthz")["status"] == "ok"
    waiting.set(due_at=ago(minutes=6))
    assert "stalled" in api.get("/healthz", 503)["detail"]
    moving.publish()
    assert api.get("/healthz")["status"] == "ok"


def test_health_fails_when_the_database_is_down(api):
    def refuse(*query):
        raise OperationalError("connection refused")

    with connection.execute_wrapper(refuse), pytest.MonkeyPatch.context() as patch:
        patch.setattr(connection, "close", lambda: None)  # the test's transaction lives in sample
        assert "database" in api.get("/healthz", 503)["detail"]


def test_a_mirror_is_healthy_from_its_first_load_until_five_minutes_of_silence(api, settings, site):
    settings.UPSTREAM = site.url
    assert "not yet loaded" in api.get("/healthz", 503)["detail"]
    job_state.save_state(mirroring.JOB, heard_at=time.time() - 60, error="Down.")
    assert api.get("/healthz")["status"] == "ok"
    job_state.save_state(mirroring.JOB, heard_at=time.time() - 360, error="Down.")
    assert api.get("/healthz", 503)["detail"].endswith("five minutes. Down.")


def test_metrics_are_in_prometheus_format_and_for_staff_alone(blog, api, reader, staff, admin_client):
    blog.publish(item("One"), item("Two"))
    api.get("/metrics", 401)
    reader.get("/metrics", 403)
    assert admin_client.get("/metrics").status_code == 200
    families = text_string_to_metric_families(staff.call("GET", "/metrics").content.decode())
    values = {(sample.name, *sample.labels.values()): sample.value for family in families for sample in family.samples}
    assert values["blogwire_posts",] == 2
    assert values["blogwire_healthy",] == 1
    assert values["blogwire_blogs", "active"] == 1
    assert values["blogwire_changes_total",] >= 3


def test_a_log_line_is_json_with_tokens_and_private_addresses_cut_out(db):
    token = new_reader()
    key = "k" * 32
    error = ValueError(f"Bearer {token}\n\udcff")
    record = logging.makeLogRecord({"msg": f"/api/v1/lists/{key}.atom", "exc_info": (ValueError, error, None)})
    line = JsonFormatter().format(record)
    assert json.loads(line)["message"] == "/api/v1/lists/….atom"
    assert "ValueError" in line
    assert token[3:] not in line
    assert "\n" not in line


@pytest.mark.parametrize("folder", ["api/v1/submissions", "websub", "email"])
def test_no_key_in_a_path_is_logged(folder):
    line = JsonFormatter().format(logging.makeLogRecord({"msg": f"Service Unavailable: /{folder}/{'k' * 32}/"}))
    assert json.loads(line)["message"] == f"Service Unavailable: /{folder}/…"
