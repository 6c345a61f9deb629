"""A batch that is stopped reports exactly the folders that it changed."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests import folders as f

FOLDERS = 200


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("how", ["Ctrl-C", "a signal to the first process alone", "a closed pipe"])
def test_the_summary_and_the_report_list_what_was_changed(how, jobs, make):
    files = f.generic(files={f.MAP: {"eos_token": "<e>"}})
    folders = [make(files, f"tree/{number:03}") for number in range(FOLDERS)]
    before = f.snapshot(folders[0])
    command = [sys.executable, "-m", "migrator", "migrate", "tree", "--prune", f"--jobs={jobs}", "--report=report.md"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, start_new_session=True, preexec_fn=_heed_ctrl_c, **pipes) as process:
        process.stdout.readline()
        if how == "a closed pipe":
            process.stdout.close()
        else:
            (os.killpg if how == "Ctrl-C" else os.kill)(process.pid, signal.SIGINT)
        summary = process.stderr.read()
    changed = [f"tree/{folder.name}" for folder in folders if f.snapshot(folder) != before]
    assert 0 < len(changed) < FOLDERS
    report = Path("report.md").read_text()
    assert re.findall("^- `(.+)`: migrated", report, re.MULTILINE) == changed
    assert all(
        re.search(rf"Interrupted after \d+ folders?: {len(changed)} migrated\n", text) for text in (summary, report)
    )
    assert process.returncode == 130 and "Traceback" not in summary


def _heed_ctrl_c():
    """Tests that run as a shell's background job would pass on that it is ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
