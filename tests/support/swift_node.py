"""Runs one node of OpenStack Swift with its S3 API, in one process, under the Python that Swift is installed in.

Its arguments are a folder, the address and port to listen on, the access key, and the secret key.
"""

import sys
from pathlib import Path

import eventlet
from eventlet import wsgi
from swift.account.server import AccountController
from swift.common import utils
from swift.common.middleware import copy, slo, symlink, tempauth, versioned_writes
from swift.common.middleware.s3api import s3api
from swift.common.middleware.s3api.s3response import AccessDenied
from swift.common.ring import RingBuilder
from swift.common.swob import Request
from swift.container.server import ContainerController
from swift.obj.server import ObjectController
from swift.proxy import server as proxy

folder, host, port, access_key, secret_key = sys.argv[1:]
utils.HASH_PATH_SUFFIX = b"tests"
utils.eventlet_monkey_patch()
Path(folder, "disk").mkdir(exist_ok=True)
conf = {
    "swift_dir": folder,
    "devices": folder,
    "mount_check": "false",
    "account_autocreate": "true",
    "fallocate_reserve": "0",
}
for name, controller in (
    ("account", AccountController),
    ("container", ContainerController),
    ("object", ObjectController),
):
    listener = eventlet.listen(("127.0.0.1", 0))
    ring = RingBuilder(1, 1, 0)
    ring.add_dev(
        {
            "id": 0,
            "region": 1,
            "zone": 1,
            "weight": 1,
            "device": "disk",
            "ip": "127.0.0.1",
            "port": listener.getsockname()[1],
        }
    )
    ring.rebalance()
    ring.get_ring().save(f"{folder}/{name}.ring.gz")
    eventlet.spawn(wsgi.server, listener, controller(conf), log_output=False)


class NoCache:
    def __getattr__(self, name):
        return lambda *args, **options: None


app = symlink.filter_factory(conf)(proxy.Application(conf))
app = versioned_writes.filter_factory(conf, allow_object_versioning="true")(app)
app = copy.filter_factory(conf)(slo.filter_factory(conf)(app))
app = tempauth.filter_factory(conf, **{f"user_{access_key.replace(':', '_')}": f"{secret_key} .admin"})(app)
app = s3api.filter_factory(conf)(app)


def serve(environ, start_response):
    """The bucket `discreet` answers 403 for a missing key, as Amazon does to a caller who may list only a prefix."""
    response = Request(environ | {"swift.cache": NoCache()}).get_response(app)
    is_read = environ["REQUEST_METHOD"] in ("GET", "HEAD")
    if is_read and environ["PATH_INFO"].startswith("/discreet/") and response.status_int == 404:
        response = AccessDenied()
    return response(environ, start_response)


wsgi.server(eventlet.listen((host, int(port))), serve, log_output=False)
