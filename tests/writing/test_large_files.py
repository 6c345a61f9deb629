"""Streamed files, which are never held in memory, hashed or copied into the journal."""

import errno
import itertools
import os
import shutil
import signal
import tracemalloc
from pathlib import Path
from types import SimpleNamespace

import pytest

from migrator import Result, TokmigError, limits, undo
from migrator.formats.large_file import Span, StreamedFile
from migrator.writing.apply import Writer
from migrator.writing.delivery import Delivery
from migrator.writing.journal import Journal
from migrator.writing.output_folder import Contents
from tests import folders as f
from tests.writing.test_faults import killed_at

WEIGHTS, OUT = "model.safetensors", Path("out")


@pytest.fixture
def weights(make):
    """A file of a head, a stretch of another file, and a tail."""
    source = str(make({"source": b"0123456789"}) / "source")
    return lambda head=b"<": StreamedFile(len(head) + 5, lambda: iter([head, Span(source, 2, 4), b">"]))


def write(file, name=WEIGHTS, force=False, small=b"small", **options):
    result = Result(str(OUT), "generated")
    Delivery(**options).generated(Contents(None, {"notes.txt": small}, {name: file}), result, force, is_default=True)
    return result


@pytest.fixture(params=["the same file system", "another file system"])
def journal_is_near(request, monkeypatch):
    if request.param.startswith("another"):
        monkeypatch.setattr(Writer, "_place_in_journal", lambda *_: None)
    return request.param.startswith("the same")


def test_write_check_and_diff(weights):
    assert write(weights(), check=True).preview and not OUT.exists()
    assert write(weights()).status == "generated" and (OUT / WEIGHTS).read_bytes() == b"<2345>"
    assert write(weights(), check=True).status == "unchanged"
    assert write(weights(b"["), diff=True).diff == f"Binary files out/{WEIGHTS} and out/{WEIGHTS} differ\n"


@pytest.mark.parametrize("broken", [["copy_file_range"], ["copy_file_range", "sendfile"]])
def test_a_system_that_will_not_copy_in_the_kernel(broken, weights, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EXDEV, "another file system")

    for name in broken:
        monkeypatch.setattr(os, name, refuse, raising=False)
    write(weights())
    assert (OUT / WEIGHTS).read_bytes() == b"<2345>"


def test_memory_and_the_journal_stay_small(tmp_path):
    size = 80 * limits.MEGABYTE
    with open(source := tmp_path / "source", "wb") as stream:
        stream.truncate(size)
    file = StreamedFile(size, lambda: iter([Span(str(source), 0, size)]))
    tracemalloc.start()
    try:
        assert [write(file).status, write(file).status] == ["generated", "unchanged"]
        assert sum(map(len, f.snapshot(Path(Journal().home)).values())) < 2000
        assert (OUT / WEIGHTS).stat().st_nlink == 1
        assert undo(OUT)[0].status == undo(OUT, redo=True)[0].status == "restored"
        assert tracemalloc.get_traced_memory()[1] < 10 * limits.MEGABYTE
    finally:
        tracemalloc.stop()
        shutil.rmtree(OUT)


def test_a_disk_that_is_too_small_is_refused_before_anything_is_read(monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=limits.MEGABYTE))
    with pytest.raises(TokmigError, match="needs 9 MB and 1 MB are free"):
        write(StreamedFile(8 * limits.MEGABYTE, lambda: pytest.fail("read")))
    assert not OUT.exists()


def test_a_source_that_is_cut_short_or_is_the_output_leaves_nothing(weights):
    source = next(part for part in weights().parts() if isinstance(part, Span))
    with pytest.raises(TokmigError, match="got shorter"):
        write(StreamedFile(99, lambda: iter([source._replace(length=99)])))
    assert not OUT.exists()
    before = f.snapshot(f.write(OUT, {WEIGHTS: b"mine"}))
    with pytest.raises(TokmigError, match="never changed in place"):
        write(StreamedFile(2, lambda: iter([Span(str(OUT / WEIGHTS), 0, 2)])), force=True)
    assert f.snapshot(OUT) == before


@pytest.mark.parametrize("name", [WEIGHTS, "model-00001-of-00002.safetensors"])
@pytest.mark.parametrize("edited", [False, True])
def test_a_users_weights_stay_in_the_folder_even_with_force(name, edited, weights, monkeypatch):
    monkeypatch.setattr(limits, "JOURNAL_BYTES", 0)
    if edited:
        write(weights(), name)
    before = f.snapshot(f.write(OUT, {name: b"<mine>"}))
    with pytest.raises(TokmigError, match="--force"):
        write(weights())
    assert f"{name} is kept as {name}.kept" in write(weights(), force=True).notes[-1]
    after = f.snapshot(OUT)
    assert after == {WEIGHTS: b"<2345>", f"{name}.kept": b"<mine>", "notes.txt": b"small"}
    assert undo(OUT)[0].status == "restored" and f.snapshot(OUT) == before
    assert undo(OUT, redo=True)[0].status == "restored" and f.snapshot(OUT) == after


def test_its_own_weights_are_replaced_and_come_back_where_the_journal_can_hold_them(weights, journal_is_near):
    write(weights())
    first = f.snapshot(OUT)
    write(weights(b"["), small=b"other")
    second = f.snapshot(OUT)
    assert second == {WEIGHTS: b"[2345>", "notes.txt": b"other"}
    assert ("too large to keep" in undo(OUT)[0].message) != journal_is_near
    assert f.snapshot(OUT) == (first if journal_is_near else second)


def test_weights_that_undo_removes_can_be_redone(weights, journal_is_near):
    write(weights())
    written = f.snapshot(OUT)
    undo(OUT)
    assert f.snapshot(OUT) == ({} if journal_is_near else {f"{WEIGHTS}.kept": b"<2345>"})
    undo(OUT, redo=True)
    assert f.snapshot(OUT) == written


def test_weights_that_were_trained_since_stop_an_undo(weights):
    write(weights())
    trained = f.snapshot(f.write(OUT, {WEIGHTS: b"<9999>"}))
    assert undo(OUT)[0].failed and f.snapshot(OUT) == trained


def test_only_the_newest_large_files_are_kept_past_the_bound(weights, monkeypatch):
    monkeypatch.setattr(limits, "JOURNAL_BYTES", 100_000)
    for head in (b"a", b"b", b"c", b"d"):
        write(weights(head * 200_000))
    assert [data[:1] for data in f.snapshot(Path(Journal().home, "moved")).values()] == [b"c"]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("killed", ["write", "undo"])
@pytest.mark.parametrize("before", [{}, {WEIGHTS: b"mine"}], ids=["new", "the user's"])
def test_a_kill_at_any_step_leaves_no_half_file_and_can_be_undone(killed, before, weights):
    for step in itertools.count():
        shutil.rmtree(Journal().home, ignore_errors=True)
        f.write(OUT, before)
        if killed == "undo":
            write(weights(), force=True)
        if not killed_at(step, lambda: write(weights(), force=True) if killed == "write" else undo(OUT)):
            break
        assert f.snapshot(OUT).get(WEIGHTS) in (None, b"mine", b"<2345>")
        undo(OUT)
        assert f.snapshot(OUT) == before, step
    assert step > 8


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_the_weights_of_an_unfinished_run_are_not_dropped_to_make_room(weights, monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "JOURNAL_BYTES", 100_000)
    write(weights(b"a" * 200_000))
    before = f.snapshot(OUT)
    with monkeypatch.context() as patch:
        patch.setattr(Journal, "complete", lambda *_: os.kill(os.getpid(), signal.SIGKILL))
        assert killed_at(-1, lambda: write(weights()))
    with monkeypatch.context() as patch:
        patch.chdir(f.write(tmp_path / "elsewhere", {"file": ""}))
        write(weights(b"b"))
        write(weights(b"c"))
    assert undo(OUT)[0].status == "restored" and f.snapshot(OUT) == before
