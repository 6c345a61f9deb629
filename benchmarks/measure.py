"""Runs a command, and says what it cost."""

import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

TOKMIG = str(Path(sys.executable).with_name("tokmig"))
# A process starts with its parent's peak memory on record, so the parent must be a small one.
LAUNCHER = """
import os, sys, time
start = time.perf_counter()
pid = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, 1, 2)])
_, status, usage = os.wait4(pid, 0)
wall = time.perf_counter() - start
print(os.waitstatus_to_exitcode(status), wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss, file=sys.stderr)
"""


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    output: str


def run(*command, allowed=(0,)):
    """CPU time includes the children's, and memory is that of the largest process."""
    done = subprocess.run([sys.executable, "-S", "-c", LAUNCHER, *map(str, command)], capture_output=True, text=True)
    *_, code, wall, cpu, memory = done.stderr.split()
    if int(code) not in allowed:
        sys.exit(f"{command} failed:\n{done.stdout[-2000:]}")
    return Cost(float(wall), float(cpu), int(memory) / (2**20 if sys.platform == "darwin" else 2**10), done.stdout)


def median(times, attempt, key):
    return sorted((attempt() for _ in range(times)), key=key)[times // 2]


def in_turns(rounds, jobs):
    """The median cost of each job. They take turns, since a shared machine's speed drifts from minute to minute."""
    costs = [{name: job() for name, job in jobs.items()} for _ in range(rounds)]
    return {name: sorted(one[name] for one in costs)[rounds // 2] for name in jobs}


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(row) + " |", flush=True)
    print()
