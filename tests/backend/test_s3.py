"""The storage of files, against a real S3 server."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.files.base import ContentFile

from aggregator.core.files import StorageFailed
from backend import s3
from tests.support.buckets import HAS_SWIFT, Bucket
from tests.support.instances import Instance
from tests.support.servers import free_port

pytestmark = [pytest.mark.deployment, pytest.mark.skipif(not HAS_SWIFT, reason="needs Debian's python3-swift")]


@pytest.fixture(scope="module")
def server():
    with Bucket() as bucket:
        for name in ("discreet", "versioned"):
            bucket.client.create_bucket(Bucket=name)
        bucket.client.put_bucket_versioning(Bucket="versioned", VersioningConfiguration={"Status": "Enabled"})
        yield bucket


@pytest.fixture
def storage_in(server, monkeypatch):
    def make(bucket_name, **environment):
        for name, value in (server.environment | environment).items():
            monkeypatch.setenv(name, value)
        return s3.Storage(bucket_name=bucket_name, location="our/files")

    return make


def test_reading_a_file_takes_one_request(storage_in):
    storage = storage_in("planet")
    requests = []
    storage.save("a/b.webp", ContentFile(b"picture"))
    storage.connection.meta.client.meta.events.register("before-send", lambda request, **_: requests.append(request))
    with storage.open("a/b.webp") as file:
        assert file.read() == b"picture"
    assert [request.method for request in requests] == ["GET"]


@pytest.mark.parametrize("bucket", ["planet", "discreet"])
def test_a_missing_file_is_missing_whether_the_bucket_answers_404_or_403(storage_in, bucket):
    storage = storage_in(bucket)
    storage.save("absent.webp.other", ContentFile(b"picture"))
    assert storage.exists("absent.webp.other")
    assert not storage.exists("absent.webp")
    storage.delete("absent.webp")
    with pytest.raises(FileNotFoundError):
        storage.open("absent.webp")


@pytest.mark.parametrize(("bucket", "environment"), [("planet", {"AWS_SECRET_ACCESS_KEY": "wrong"}), ("absent", {})])
def test_a_refusal_is_logged_and_is_not_taken_for_a_missing_file(storage_in, monkeypatch, caplog, bucket, environment):
    monkeypatch.setattr(s3.logger, "filters", [])
    with pytest.raises(StorageFailed):
        storage_in(bucket, **environment).open("a/b.webp")
    assert "BLOGWIRE_STORAGE_URL" in caplog.text


def test_a_versioned_bucket_keeps_nothing_of_a_deleted_file(storage_in, server):
    storage = storage_in("versioned")
    for name in ("part", "part", "part-2"):
        storage.save(name, ContentFile(b"text"))
    storage.delete("part")
    left = server.client.list_object_versions(Bucket="versioned")
    assert [version["Key"] for version in left["Versions"] + left.get("DeleteMarkers", [])] == ["our/files/part-2"]


@pytest.mark.parametrize(
    "wrong",
    [{"AWS_SECRET_ACCESS_KEY": "wrong"}, {"BLOGWIRE_STORAGE_URL": "s3://absent"}, {"AWS_ENDPOINT_URL": "127.0.0.1"}],
)
def test_a_bucket_that_refuses_stops_start_up(server, tmp_path, wrong):
    done = Instance(tmp_path, **server.environment | wrong).run("worker", check=False)
    assert done.stderr.startswith("CommandError: The bucket named by BLOGWIRE_STORAGE_URL cannot be used")


def test_a_bucket_that_is_down_has_not_refused(storage_in):
    assert storage_in("planet", AWS_ENDPOINT_URL=f"http://127.0.0.1:{free_port()}").refusal() == ""


def test_all_threads_share_one_connection(storage_in):
    storage = storage_in("planet")
    with ThreadPoolExecutor(1) as other_thread:
        assert other_thread.submit(lambda: storage.connection).result() is storage.connection
