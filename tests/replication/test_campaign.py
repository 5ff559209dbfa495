"""A few rounds of the campaign that loses the daemon's machine."""

import re
import subprocess
import sys

from tests.support.daemons import ROOT
from tests.support.s3 import needs

pytestmark = [needs("litestream"), needs("weed")]


def test_no_acknowledged_work_is_lost_with_the_disk():
    command = [sys.executable, "-m", "tests.replication.campaign", "--losses=3"]
    ended = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    assert re.search(r"Disks lost +3,", ended.stdout)
