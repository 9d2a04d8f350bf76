"""Runs a real S3 server that belongs to the caller: OpenStack Swift, as Debian's python3-swift installs it."""

import subprocess
import tempfile
from pathlib import Path

import boto3

from tests.support.servers import eventually, free_port, listens

PYTHON = "/usr/bin/python3"
HAS_SWIFT = Path("/usr/lib/python3/dist-packages/swift").exists()
ACCESS_KEY = "site:keeper"
SECRET_KEY = "open-sesame"


class Bucket:
    def __init__(self, host="127.0.0.1"):
        self.host = host
        self.port = free_port()
        self.folder = tempfile.TemporaryDirectory(prefix="blogwire-swift-")
        endpoint = f"http://{host}:{self.port}"
        self.environment = {
            "BLOGWIRE_STORAGE_URL": "s3://planet/our/files",
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_ACCESS_KEY_ID": ACCESS_KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
            "AWS_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "no_proxy": "*",
        }
        self.client = boto3.client(
            "s3", "us-east-1", endpoint_url=endpoint, aws_access_key_id=ACCESS_KEY, aws_secret_access_key=SECRET_KEY
        )

    def __enter__(self):
        arguments = [self.folder.name, self.host, str(self.port), ACCESS_KEY, SECRET_KEY]
        self.process = subprocess.Popen([PYTHON, "-I", Path(__file__).with_name("swift_node.py"), *arguments])
        eventually(lambda: listens(self.port, self.host))
        self.client.create_bucket(Bucket="planet")
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.wait()
        self.folder.cleanup()

    def names(self):
        return [stored["Key"] for stored in self.client.list_objects_v2(Bucket="planet").get("Contents", [])]
