"""Simulates machines, as network namespaces around a hub.

The calling thread is on the hub, and the real network is untouched.
"""

import ctypes
import os
import shutil
import subprocess
import uuid
from contextlib import ExitStack

HUB = "10.77.0.1"  # it answers at all of 10.77.0.0/24
CLONE_NEWNET = 0x40000000
libc = ctypes.CDLL(None)


def ip(words):
    subprocess.run(["ip", *words.split()], check=True)


def can_make_machines():
    return os.geteuid() == 0 and shutil.which("ip") and not subprocess.call(["unshare", "--net", "--mount", "true"])


class Machine:
    def __init__(self, number):
        self.name = f"blogwire-{uuid.uuid4().hex[:8]}"
        self.cable = f"cable{number}"
        self.address = f"10.77.{number}.2"
        self.prefix = ("ip", "netns", "exec", self.name)

    def cut_off(self):
        """Pulls the machine's cable. Nobody is told: its processes run on, and their connections stay open."""
        ip(f"link set {self.cable} down")

    def bring_back(self):
        ip(f"link set {self.cable} up")


class Network(ExitStack):
    def __enter__(self):
        home = os.open("/proc/thread-self/ns/net", os.O_RDONLY)
        self.callback(os.close, home)
        assert libc.unshare(CLONE_NEWNET) == 0
        self.callback(libc.setns, home, CLONE_NEWNET)
        ip("link set lo up")
        ip(f"address add {HUB}/24 dev lo")
        self.machines = []
        return self

    def machine(self):
        number = len(self.machines) + 1
        machine = Machine(number)
        self.machines.append(machine)
        ip(f"netns add {machine.name}")
        self.callback(ip, f"netns delete {machine.name}")
        ip(f"link add {machine.cable} type veth peer name eth0 netns {machine.name}")
        ip(f"address add 10.77.{number}.1/24 dev {machine.cable}")
        machine.bring_back()
        for words in ("link set lo up", "link set eth0 up", f"address add {machine.address}/24 dev eth0"):
            ip(f"-n {machine.name} {words}")
        ip(f"-n {machine.name} route add default via 10.77.{number}.1")
        return machine
