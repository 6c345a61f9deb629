"""Runs a command, and says what it cost."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

TOKMIG = str(Path(sys.executable).with_name("tokmig"))


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    output: str


def run(*command, allowed=(0,)):
    """CPU time includes the children's, and memory is that of the largest process."""
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    wall = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in allowed:
        sys.exit(f"{command} failed:\n{output[-2000:]}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(wall, usage.ru_utime + usage.ru_stime, megabytes, output)


def median(times, attempt, key):
    return sorted((attempt() for _ in range(times)), key=key)[times // 2]


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(row) + " |", flush=True)
    print()
