"""The real command, from a feed on loopback to both APIs."""

import re
import signal
import sys
from importlib.metadata import packages_distributions

import psutil

from tests.support.servers import eventually
from tests.support.sites import Reply, item, rss


def scatter_modules(folder):
    """Writes a file for each module that Python or Blogwire could import. One that is run leaves a trace, and fails."""
    ours = {"aggregator", "api", "backend", "tasks", "celeryconfig"}
    for name in {*ours, *sys.stdlib_module_names, *packages_distributions()}:
        if name.isidentifier():
            (folder / f"{name}.py").write_text(f"open('{name}.imported', 'w').close()\nraise SystemExit(1)")


def test_up_runs_everything_and_ctrl_c_stops_everything(instance, site):
    blogwire = instance(migrated=False)
    scatter_modules(blogwire.folder)
    site.pages["/"] = '<html><head><link rel="alternate" type="application/rss+xml" href="/feed"></head></html>'
    site.pages["/feed"] = rss(item("ආයුබෝවන්"), name="Tea")
    up = blogwire.start("up", site.url)
    (post,) = eventually(lambda: blogwire.everything("posts/"))
    assert post["title"] == "ආයුබෝවන්"
    assert post["blog"]["name"] == "Tea"
    assert blogwire.graphql("{ posts { edges { node { id } } } }")["data"]["posts"]["edges"] == [
        {"node": {"id": post["id"]}}
    ]

    site.pages["/feed"] = rss(item("Second"), item("ආයුබෝවන්"), name="Tea")
    assert blogwire.call(f"blogs/{post['blog']['id']}/refresh/", {}).status == 202
    eventually(lambda: len(blogwire.everything("posts/")) == 2)

    eventually(lambda: "Ctrl-C" in blogwire.log.read_text())
    output = blogwire.log.read_text()
    assert f"Ctrl-C stops it.\n  Site     {blogwire.url}/site/\n" in output
    assert f"{blogwire.url}/graphql/" in output
    assert re.search(r"username: admin  password: \S{12}", output)
    assert blogwire.call("/static/admin/css/base.css").status == 200
    assert "Cannot listen" in blogwire.run("up", "--port", blogwire.port, check=False).stderr

    processes = psutil.Process(up.pid).children(recursive=True)
    up.send_signal(signal.SIGINT)
    assert up.wait(20) == 0
    assert len(processes) >= 4
    assert psutil.wait_procs(processes, 5)[1] == []
    assert '"level":"error"' not in blogwire.log.read_text()
    assert list(blogwire.folder.glob("*.imported")) == []


def test_commands_work_on_a_new_data_folder_with_no_worker(instance, site):
    blogwire = instance(migrated=False)
    scatter_modules(blogwire.folder)
    site.pages |= {"/a": rss(item("One")), "/b": Reply(status=500)}
    (blogwire.folder / "blogs.txt").write_bytes(f"\ufeff{site.url}/a\r\n\r\n{site.url}/b\r\n".encode())
    assert "2 added" in blogwire.run("add", "blogs.txt").stdout
    assert not site.requests
    assert "Polled 1 blogs" in blogwire.run("poll", site.url + "/a").stdout
    assert not site.asked("/b")
    report = blogwire.run("poll", "--all").stdout
    assert "Polled 2 blogs" in report
    assert f"{site.url}/b: The server answered 500" in report
    assert re.fullmatch(r"bw_\S+\n", blogwire.run("token", "laptop").stdout)


def test_poll_works_on_a_system_where_it_may_not_fork(instance, site):
    blogwire = instance()
    scatter_modules(blogwire.folder)
    site.pages["/feed"] = rss(item("One"))
    blogwire.run("add", site.url + "/feed")
    without_forking = """
import os
from django.core.management import call_command
from aggregator.core import processes
from aggregator.models import Post
del os.fork
processes.MAY_FORK = False
call_command("poll")
print(Post.objects.get().title)
"""
    assert blogwire.run("shell", "-v0", "-c", without_forking).stdout.endswith("0 failed.\nOne\n")
