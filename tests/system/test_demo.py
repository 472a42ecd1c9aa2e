"""The script behind `./dev demo`, on a shorter run of its scenario."""

import json
import re
import shutil
import subprocess

from client import BIN, ROOT


def test_the_demo_prints_its_table_and_stops(tmp_path):
    examples = shutil.copytree(ROOT / "etc/examples", tmp_path / "examples")
    scenario = json.loads((examples / "japan2011.json").read_text())
    (examples / "japan2011.json").write_text(json.dumps({**scenario, "duration_min": 60}))
    command = [examples / "demo.sh", BIN / "tsunamid", tmp_path / "state"]
    table = subprocess.check_output(command, stdin=subprocess.DEVNULL, text=True, timeout=300)
    assert re.search(r"^miyako +Japan +03-11 05:46 +\d\.\d\d +\d+\.\d\d  severe or more$", table, re.MULTILINE)
    assert re.search(r"^hilo +Hawaii +- +- +-  unknown \(outside\)$", table, re.MULTILINE)
    assert "warning: the mechanism" in table
