"""Migrates one database for a whole run of the tests, and copies it for each xdist worker and each `instance`.

Migrating takes seconds of CPU time, and a copy takes milliseconds.
"""

import hashlib
import os
import shutil

import psycopg
from filelock import FileLock

from tests.support.instances import Instance, new_database

SQLITE_FILE = "blogwire.sqlite3"


class MigratedDatabase:
    """`folder` is shared by all the workers of a run. The first worker to get here migrates, and the others wait."""

    def __init__(self, folder):
        self.server_url = os.environ.get("TEST_DATABASE_URL")
        self.name = f"blogwire_template_{hashlib.sha256(bytes(folder)).hexdigest()[:12]}"
        self.sqlite_file = folder / "data" / SQLITE_FILE
        folder.mkdir(exist_ok=True)
        with FileLock(folder / "lock"):
            if not (folder / "migrated").exists():
                self._migrate(folder)
                (folder / "migrated").touch()

    def copy_on_postgresql(self):
        """Returns the URL of a new copy."""
        return new_database(self.server_url, template=self.name)

    def copy_to_file(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(self.sqlite_file, path)

    def _migrate(self, folder):
        environment = {}
        if self.server_url:
            with psycopg.connect(self.server_url, autocommit=True) as connection:
                connection.execute(f"DROP DATABASE IF EXISTS {self.name}")  # pytest reuses its folders' names
            environment["DATABASE_URL"] = new_database(self.server_url, name=self.name)
        Instance(folder, **environment).run("migrate", "--skip-checks")
