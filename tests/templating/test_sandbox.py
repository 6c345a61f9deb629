"""The process that renders templates, beside threads, forks and signals."""

import os
import signal
import subprocess
import sys

from tests.rules.cases import TEMPLATE, chat

# Takes long enough that one thread is nearly always waiting for the worker.
SLOW = "{% for _ in range(20000) %}{% endfor %}"
TWO_THREADS = """
import glob, threading, migrator
RULES = ["template-token-unknown"]
is_done, has_begun = threading.Event(), threading.Event()

def keep_checking():
    while not is_done.is_set():
        for folder in glob.glob("slow*"):
            migrator.check(folder, select=RULES)
            has_begun.set()
            if is_done.is_set():
                break

threading.Thread(target=keep_checking).start()
has_begun.wait()
statuses = [result.status for _ in range(2) for result in migrator.check("tree", jobs=2, select=RULES)]
is_done.set()
print(len(statuses), set(statuses))
"""
INTERRUPTED = """
import os, signal, time, migrator
migrator.check("first")
try:
    os.killpg(0, signal.SIGINT)  # as Ctrl-C does
    time.sleep(30)
except KeyboardInterrupt:
    print(migrator.check("second", select=["template-token-unknown"])[0].status)
"""
KILLED = """
from migrator.templating import sandbox
sandbox.render("a", [{}], "")
sandbox._worker.kill()
print(sandbox.render("b", [{}], ""))
"""
FORKED = """
import os, threading
from migrator.templating import sandbox
sandbox.render("a", [{}], "")
slow = "{% for _ in range(99999) %}{% endfor %}parent"
thread = threading.Thread(target=lambda: print(sandbox.render(slow, [{}] * 9, "")[0], flush=True))
thread.start()
while not sandbox._lock.locked() and thread.is_alive():
    pass
if os.fork() == 0:
    os._exit(0 if sandbox.render("child", [{}], "") == ["child"] else 1)
thread.join()
print(os.wait()[1])
"""


def output_of(script):
    """Runs it in a process group of its own, which is all that it signals and all that is killed if it hangs."""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, start_new_session=True) as process:
        try:
            return process.communicate(timeout=90)[0].decode().strip()
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            return "deadlock"


def test_a_batch_in_processes_runs_beside_a_check_in_another_thread(make):
    for number in range(48):
        make(chat(), f"tree/{number}")
        make(chat({"chat_template": f"{SLOW}{number}{TEMPLATE}"}), f"slow{number}")
    assert output_of(TWO_THREADS) == "96 {'clean'}"


def test_a_check_after_an_interrupt_is_not_past_a_limit(make):
    make(chat(), "first")
    make(chat({"chat_template": f"{TEMPLATE}."}), "second")
    assert output_of(INTERRUPTED) == "clean"


def test_a_worker_that_was_killed_is_replaced():
    assert output_of(KILLED) == "['b']"


def test_a_fork_in_the_middle_of_a_rendering_gets_its_own_worker():
    assert output_of(FORKED) == "parent\n0"
