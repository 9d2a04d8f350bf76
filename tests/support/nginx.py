"""Runs deploy/nginx.conf in a real nginx, with only its ports and its folders changed."""

import os
import shutil
import socket
import subprocess
from contextlib import suppress

import pytest

from tests.support.instances import ROOT
from tests.support.servers import eventually, free_port, listens

PROGRAM = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
HOST = "blogs.example.org"
TYPES = "types { text/html html; text/css css; application/javascript js; }"  # which a system's nginx.conf includes


def has_ipv6():
    with suppress(OSError), socket.create_server(("::1", 0), family=socket.AF_INET6):
        return True
    return False


class Nginx:
    def __init__(self, folder, cleanup):
        if not PROGRAM or not shutil.which("openssl"):
            pytest.skip("needs nginx and openssl")
        self.folder = folder
        self.cleanup = cleanup
        self.plain = free_port()
        self.secure = free_port()

    def start(self, web, front_end=None, cdn=None):
        example = (ROOT / "deploy/nginx.conf").read_text()
        if cdn:
            example = example.replace("# set_real_ip_from 192.0.2.0/24", f"set_real_ip_from {cdn}")
            example = example.replace("# real_ip_", "real_ip_")
        for old, new in {
            "127.0.0.1:8000": f"127.0.0.1:{web.port}",
            "listen 80;": f"listen 127.0.0.1:{self.plain};",
            "listen 443 ": f"listen 127.0.0.1:{self.secure} ",
            "listen [::]:80;": f"listen [::1]:{self.plain};" if has_ipv6() else "",
            "listen [::]:443 ssl http2;": f"listen [::1]:{self.secure} ssl http2;" if has_ipv6() else "",
            f"/etc/letsencrypt/live/{HOST}": str(self.folder),
            "/var/www/html": str(self.folder / "html"),
            "/var/www/blogwire": str(front_end or self.folder / "absent"),
        }.items():
            example = example.replace(old, new)
        self.run(example)

    def run(self, servers):
        """Starts nginx with these server blocks.

        They may use the port `secure`, with the certificate in fullchain.pem and its key in privkey.pem.
        """
        folders = "".join(f"{name}_temp_path {name};" for name in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        (self.folder / "nginx.conf").write_text(
            f"daemon off; master_process off; pid pid; events {{}} http {{ {TYPES} {folders}\n{servers} }}"
        )
        certify = "openssl req -x509 -newkey rsa:2048 -nodes -keyout privkey.pem -out fullchain.pem -subj /CN=test"
        subprocess.run([*certify.split(), "-addext", "subjectAltName=IP:127.0.0.1"], cwd=self.folder, check=True)
        process = subprocess.Popen([PROGRAM, "-p", self.folder, "-c", "nginx.conf", "-e", self.folder / "error.log"])
        self.cleanup.callback(process.wait)
        self.cleanup.callback(process.kill)
        eventually(lambda: listens(self.secure))
