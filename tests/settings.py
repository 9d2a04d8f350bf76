"""Holds Blogwire's own settings, with nothing taken from the developer's environment but the test servers."""

import atexit
import os
import shutil
import tempfile

RAM_DISK = "/dev/shm"
MIN_FREE_BYTES_ON_RAM_DISK = 2_000_000_000

for name in [name for name in os.environ if name.startswith("BLOGWIRE_") or name in ("DATABASE_URL", "REDIS_URL")]:
    del os.environ[name]

# The database and the cache make many small writes, which a disk would sync one by one.
has_ram_disk = os.access(RAM_DISK, os.W_OK) and shutil.disk_usage(RAM_DISK).free > MIN_FREE_BYTES_ON_RAM_DISK
folder = tempfile.mkdtemp(prefix="blogwire-test-", dir=RAM_DISK if has_ram_disk else None)
atexit.register(shutil.rmtree, folder, ignore_errors=True)
os.environ.update(
    BLOGWIRE_DATA_DIR=folder,
    BLOGWIRE_PRIVATE_NETWORKS="127.0.0.0/8",
    BLOGWIRE_THUMBNAILS="off",
    BLOGWIRE_RATE_LIMIT="off",
)
if "TEST_DATABASE_URL" in os.environ:
    worker = os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw")
    os.environ.update(
        DATABASE_URL=os.environ["TEST_DATABASE_URL"], REDIS_URL=f"{os.environ['TEST_REDIS_URL']}/{worker}"
    )

from backend.settings import *  # noqa: E402, F403
from backend.settings import DATABASES  # noqa: E402

if "TEST_DATABASE_URL" not in os.environ:
    DATABASES["default"]["TEST"] = {"NAME": os.path.join(folder, "test.sqlite3")}  # noqa: PTH118
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher", "django.contrib.auth.hashers.PBKDF2PasswordHasher"]
