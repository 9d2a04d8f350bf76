import shutil
import subprocess

import pytest

from tests.support.instances import ROOT


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_systemd_accepts_the_units_and_weighs_workers_against_web(tmp_path):
    shutil.copytree(ROOT / "deploy/systemd", tmp_path, dirs_exist_ok=True)
    for unit in tmp_path.glob("*.service"):
        unit.write_text(unit.read_text().replace("/opt/blogwire/bin/blogwire", shutil.which("true")))
    units = [tmp_path / f"blogwire-{name}.service" for name in ("up", "web", "beat", "worker@1")]
    verify = [shutil.which("systemd-analyze"), "verify", "--man=no", *units]
    complaints = subprocess.run(verify, capture_output=True, text=True, check=True).stderr
    assert "blogwire" not in complaints
    described = subprocess.run(verify, env={"SYSTEMD_LOG_LEVEL": "debug"}, capture_output=True, text=True).stdout
    slices = [line.split()[1] for line in described.splitlines() if line.strip().startswith("Slice:")]
    assert slices == ["system.slice"] * len(units)
