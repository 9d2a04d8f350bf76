"""One node of OpenStack Swift with its S3 API, in one process. It is run by the Python that Swift is installed in.

Arguments: a folder, the address and port to listen on, the access key, and the secret key.
"""

import sys
from pathlib import Path

import eventlet
from eventlet import wsgi
from swift.account.server import AccountController
from swift.common import utils
from swift.common.middleware import slo, tempauth
from swift.common.middleware.s3api import s3api
from swift.common.ring import RingBuilder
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
    listener, ring = eventlet.listen(("127.0.0.1", 0)), RingBuilder(1, 1, 0)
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


app = slo.filter_factory(conf)(proxy.Application(conf))
app = tempauth.filter_factory(conf, **{f"user_{access_key.replace(':', '_')}": f"{secret_key} .admin"})(app)
app = s3api.filter_factory(conf)(app)
wsgi.server(
    eventlet.listen((host, int(port))),
    lambda env, start: app(env | {"swift.cache": NoCache()}, start),
    log_output=False,
)
