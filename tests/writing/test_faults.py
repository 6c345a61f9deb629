"""Each fault, at each step of a write that changes, creates and removes files."""

import errno
import itertools
import os
import signal
import stat
import subprocess
import sys
import threading
import time

import pytest

from migrator import migrate, undo
from migrator.errors import WriteError
from migrator.writing import disk, journal, lock
from migrator.writing import plan as plans
from migrator.writing.apply import Writer
from tests import folders as f

BEFORE = {"a": b"old a", "b": b"old b", "gone": b"old"}
CHANGES = {"a": b"new a", "b": b"new b", "gone": None, "sub/new": b"new"}
AFTER = {name: data for name, data in CHANGES.items() if data}
# Every call by which a write reaches the disk.
STEPS = ("fsync", "replace", "remove", "chmod", "makedirs")


@pytest.fixture
def folder(make):
    path = make(BEFORE)
    (path / "a").chmod(0o640)
    return path


def write(folder, changes=CHANGES):
    writer = Writer()
    with writer.holding(str(folder)):
        writer.apply(plans.over(str(folder), changes))


def interfere(patch, step, act):
    """Calls `act` just before the step with this number. The result says whether the write got that far."""
    counter, reached = itertools.count(), []

    def wrapped(function):
        def call(*arguments, **options):
            if next(counter) == step:
                reached.append(step)
                act()
            return function(*arguments, **options)

        return call

    for name in STEPS:
        patch.setattr(os, name, wrapped(getattr(os, name)))
    return reached


def assert_holds(folder, files):
    assert f.snapshot(folder) == files
    assert stat.S_IMODE((folder / "a").stat().st_mode) == 0o640
    assert (folder / "sub").exists() == (files is AFTER)


@pytest.mark.parametrize(
    "fault",
    [KeyboardInterrupt(), *(OSError(code, os.strerror(code)) for code in (errno.ENOSPC, errno.EROFS, errno.EACCES))],
    ids=repr,
)
def test_a_fault_at_any_step_leaves_the_folder_as_it_was(fault, folder):
    def fail():
        raise fault

    write(folder)
    undo(folder)
    for step in itertools.count():
        with pytest.MonkeyPatch.context() as patch:
            reached = interfere(patch, step, fail)
            try:
                write(folder)
            except (WriteError, KeyboardInterrupt):
                assert reached
            else:
                assert not reached
                break
        assert_holds(folder, BEFORE)
    assert step > 12
    assert_holds(folder, AFTER)


def killed_at(step, job):
    """Runs the job in a child that is killed at that step. False if it finished first."""
    if (child := os.fork()) == 0:
        try:
            interfere(pytest.MonkeyPatch(), step, lambda: os.kill(os.getpid(), signal.SIGKILL))
            job()
        finally:
            os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("next_run", ["write", "undo"])
@pytest.mark.parametrize("killed", ["write", "undo"])
def test_after_a_kill_at_any_step_files_are_whole_and_the_next_run_settles_it(killed, next_run, make):
    for step in itertools.count():
        folder = make(BEFORE)
        (folder / "a").chmod(0o640)
        if killed == "undo":
            write(folder)
        if not killed_at(step, lambda folder=folder: (write if killed == "write" else undo)(folder)):
            break
        for name in CHANGES:
            assert f.snapshot(folder).get(name) in (BEFORE.get(name), CHANGES[name])
        (write if next_run == "write" else undo)(folder)
        assert_holds(folder, AFTER if next_run == "write" else BEFORE)
    assert step > 10


def test_an_edit_at_any_step_before_the_files_are_swapped_is_kept(make):
    refused = 0
    for step in itertools.count():
        folder = make(BEFORE)

        def edit(folder=folder):
            (folder / "b").write_bytes(b"mine")

        with pytest.MonkeyPatch.context() as patch:
            interfere(patch, step, edit)
            patch.setattr(disk, "commit", lambda *_: pytest.fail("swapped"))
            with pytest.raises((WriteError, pytest.fail.Exception)) as caught:
                write(folder)
        if caught.type is not WriteError:
            break
        refused += 1
        assert f.snapshot(folder) == BEFORE | {"b": b"mine"}
    assert refused >= 10


def test_an_edit_to_a_file_that_was_only_read_stops_the_write(make, monkeypatch):
    folder = make(f.generic(files={f.MAP: {"eos_token": "<a>"}}))
    interfere(monkeypatch, 1, lambda: (folder / f.MAP).write_text('{"eos_token": "<other>"}'))
    (result,) = migrate(folder)
    assert "changed while tokmig was working" in result.message and f.DECODER not in f.load(folder / f.CONFIG)


def test_a_second_run_at_any_step_waits_its_turn(make):
    for step in itertools.count():
        folder = make(BEFORE)
        second = threading.Thread(target=write, args=(folder, {"a": b"second"}))
        with pytest.MonkeyPatch.context() as patch:
            reached = interfere(patch, step, lambda second=second: (second.start(), time.sleep(0.02)))
            write(folder)
            if not reached:
                break
            second.join()
        assert f.snapshot(folder) == AFTER | {"a": b"second"}
    assert step > 10


def test_a_run_gives_up_on_a_folder_that_stays_locked(folder, monkeypatch):
    monkeypatch.setattr(lock, "PATIENCE_SECONDS", 0)
    with lock.locked(str(folder)), pytest.raises(WriteError, match="another run"):
        write(folder)


def test_a_real_file_size_limit(make, tokmig):
    import resource

    folder = make(f.generic({f.LIST: [f"<{number}>" for number in range(99)]}))
    before = f.snapshot(folder)
    done = tokmig("migrate", folder, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
    assert done.returncode == 2 and "nothing was changed" in done.stderr and f.snapshot(folder) == before


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_batch_stopped_by_a_signal_can_be_undone_or_run_again(how, tmp_path, make, tokmig):
    files = f.generic(files={f.MAP: {"eos_token": "<e>"}})
    for tree, number in itertools.product(("whole", "stopped"), range(400)):
        make(files, f"{tree}/{number}")
    before = f.snapshot(tmp_path / "stopped")
    tokmig("migrate", "whole", "--prune")

    def stop_midway():
        command = [sys.executable, "-m", "migrator", "migrate", "stopped", "--prune", "--jobs=2"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            process.stdout.readline()
            process.send_signal(how)
            assert b"Traceback" not in process.communicate()[1]  # which also waits for the workers to go
        assert f.snapshot(tmp_path / "stopped") not in (before, f.snapshot(tmp_path / "whole"))

    stop_midway()
    assert tokmig("undo", "stopped").returncode == 0
    assert f.snapshot(tmp_path / "stopped") == before
    stop_midway()
    assert tokmig("migrate", "stopped", "--prune").returncode == 0
    assert f.snapshot(tmp_path / "stopped") == f.snapshot(tmp_path / "whole")
    assert list(journal.Journal().pending()) == []


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("next_run", [migrate, undo])
def test_a_killed_run_is_not_rolled_back_into_another_model(next_run, make):
    folder = make(f.generic(files={f.MAP: {"eos_token": "<e>"}}))
    migrate(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(journal.Journal, "complete", lambda *_: os.kill(os.getpid(), signal.SIGKILL))
        assert killed_at(-1, lambda: migrate(folder, prune=True))
    next_run(f.write(folder, f.bert()))
    assert not (folder / f.MAP).exists() and list(journal.Journal().pending()) == []
