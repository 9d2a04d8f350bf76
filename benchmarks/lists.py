"""Times an export of 100,000 blogs, and the import of that export into a new site."""

import subprocess
import time

from benchmarks.rig import Rig, heading, megabytes, row
from tests.support.instances import Instance

BLOGS = 100_000
OUTLINE = (
    '<outline text="බ්ලොගය {0}" xmlUrl="https://blog{0}.example/feeds/posts/default" htmlUrl="https://blog{0}.example/"'
    f' language="si" description="{"ගමන " * 40}{{0}}" category="/Group {{1}}"/>'
)


def timed(site: Instance, *args: str, output: str) -> tuple[float, float]:
    """Runs a command, and returns its seconds and its peak memory in MB."""
    started = time.monotonic()
    peak_megabytes = 0.0
    with (site.folder / output).open("wb") as file:
        process = subprocess.Popen([*site.program, *args], env=site.environment, cwd=site.folder, stdout=file)
        while process.poll() is None:
            peak_megabytes = max(peak_megabytes, megabytes(process))
            time.sleep(0.2)
    assert process.returncode == 0
    return time.monotonic() - started, peak_megabytes


if __name__ == "__main__":
    with Rig() as rig:
        first = rig.blogwire()
        outlines = "\n".join(OUTLINE.format(number, number % 50) for number in range(BLOGS))
        (first.folder / "first").write_text(f"<opml><body>{outlines}</body></opml>")
        first.run("add", "./first")
        heading("100,000 blogs", "MB in the file", "Export, s", "Import, s", "Import, MB at most")
        for form, embedded in (("opml", False), ("yaml", True)):
            second = rig.blogwire(embedded=embedded)
            exported = first.folder / form
            export, _ = timed(first, "export", "--format", form, output=form)
            seconds, peak_megabytes = timed(second, "add", str(exported), output="report")
            timed(second, "export", "--format", form, output=form)
            assert (second.folder / form).read_bytes() == exported.read_bytes()
            stack = "SQLite" if embedded else "PostgreSQL"
            row(f"{form.upper()}, into {stack}", exported.stat().st_size / 1e6, export, seconds, peak_megabytes)
