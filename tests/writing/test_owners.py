"""A file keeps its owner, group, permissions and extended attributes through every change and back."""

import os
import shutil
import signal
import sys
import tempfile
from pathlib import Path

import pytest

from migrator import migrate, undo
from tests import folders as f

OWNER, COLLEAGUE, GROUP = 61001, 61002, 61003
pytestmark = [
    pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="only root can make another user's files"),
    pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning"),
]


@pytest.fixture
def shared(make, monkeypatch):
    """A group's folder, outside pytest's, which only its own user may enter."""
    files = f.generic(files={f.MAP: {"eos_token": "<e>"}})
    migrate(make(files), prune=True)  # imports all that is needed, which another user may not be able to read
    undo(".")
    root = Path(tempfile.mkdtemp())
    root.chmod(0o777)
    monkeypatch.setattr("platformdirs.user_state_dir", lambda name: str(root / "state"))
    monkeypatch.chdir(root)
    folder = f.write(root / "model", files)
    for path in (folder, *folder.iterdir()):
        os.chown(path, OWNER, GROUP)
        path.chmod(0o775 if path.is_dir() else 0o664)
        os.setxattr(path, "user.origin", path.name.encode())
    yield folder
    shutil.rmtree(root)


def metadata(folder):
    def of(path):
        status = path.stat()
        return status.st_uid, status.st_gid, status.st_mode, {n: os.getxattr(path, n) for n in os.listxattr(path)}

    return {path.name: of(path) for path in folder.iterdir()}


def exit_status_as(user, job):
    """Runs the job as a member of the group. The status is 0 if the job gave something true."""
    if (child := os.fork()) == 0:
        succeeded = False
        try:
            os.setgroups([GROUP])
            os.setgid(user)
            os.setuid(user)
            succeeded = job()
        finally:
            os._exit(0 if succeeded else 1)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


@pytest.mark.parametrize("user", [0, OWNER, COLLEAGUE], ids=["root", "owner", "colleague"])
def test_migrate_prune_and_undo_keep_all_that_a_file_has(user, shared):
    before, contents = metadata(shared), f.snapshot(shared)
    assert exit_status_as(user, lambda: migrate(shared, prune=True)[0].status == "migrated") == 0
    assert metadata(shared) == f.without(before, f.MAP)
    for options in ({}, {"redo": True}, {}):
        assert exit_status_as(user, lambda options=options: undo(shared, **options)[0].status == "restored") == 0
    assert metadata(shared) == before and f.snapshot(shared) == contents


def test_another_users_file_is_not_taken_over_through_its_folder(shared):
    (shared / f.CONFIG).chmod(0o644)
    before = metadata(shared), f.snapshot(shared)
    assert exit_status_as(COLLEAGUE, lambda: "another user's file" in migrate(shared)[0].message) == 0
    assert (metadata(shared), f.snapshot(shared)) == before


def test_a_file_that_was_half_overwritten_at_a_kill_is_restored(shared, monkeypatch):
    def cut_short(path, data):
        with open(path, "r+b", buffering=0) as stream:
            stream.write(data[:30])
        os.kill(os.getpid(), signal.SIGKILL)

    before = metadata(shared), f.snapshot(shared)
    with monkeypatch.context() as patch:
        patch.setattr("migrator.writing.disk.overwrite", cut_short)
        assert exit_status_as(COLLEAGUE, lambda: migrate(shared)) == -signal.SIGKILL
    assert (shared / f.CONFIG).read_bytes() != before[1][f.CONFIG]
    assert exit_status_as(COLLEAGUE, lambda: undo(shared)[0].status == "restored") == 0
    assert (metadata(shared), f.snapshot(shared)) == before
