"""The tutorial, on the real model and with PyTorch."""

import os
import re
import shlex
from pathlib import Path

from tests.oracle.consumers import need
from tests.test_docs import PAGES, shell


def test_the_tutorial_runs(hub_model):
    """A file's block names it on its first line. Each line shown after a command starts a line of its output."""
    python = need(os.environ.get("TOKMIG_TEST_TORCH"), "TOKMIG_TEST_TORCH")
    hub_model("HuggingFaceTB/SmolLM2-135M-Instruct")  # skips the test where the Hub cannot be reached
    for language, block in re.findall(r"```(\w+)\n(.*?)```", PAGES["tutorial.md"], re.DOTALL):
        if language != "console":
            Path(block.split()[1]).write_text(block, "utf-8")
            continue
        for command, *shown in map(str.splitlines, block.split("$ ")[1:]):
            output = shell(command.replace("python ", f"{shlex.quote(python)} "))
            assert [line for line in shown if not any(real.startswith(line) for real in output)] == [], output
    assert Path("v2/model.safetensors").stat().st_size == Path("v1/model.safetensors").stat().st_size
