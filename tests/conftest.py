import itertools
import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

from migrator.errors import HubError
from migrator.locations.locate import locate_one
from tests import folders
from tests.oracle.loaders import RealLoaders


@pytest.fixture(autouse=True)
def _own_journal_and_directory(tmp_path, tmp_path_factory, monkeypatch):
    state = str(tmp_path_factory.mktemp("state"))
    monkeypatch.setenv("XDG_STATE_HOME", state)
    monkeypatch.setattr("platformdirs.user_state_dir", lambda name: os.path.join(state, name))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def make(tmp_path):
    """Writes {name: contents} into a new folder."""
    numbers = itertools.count()
    return lambda files, name=None: folders.write(tmp_path / (name or f"folder{next(numbers)}"), files)


@pytest.fixture
def preset(tmp_path):
    def write(text, name="preset.yaml"):
        return folders.write(tmp_path, {name: text}) / name

    return write


@pytest.fixture(scope="session")
def real():
    with ExitStack() as stack:
        yield RealLoaders(stack)


@pytest.fixture(scope="session")
def tokmig():
    def run(*arguments, **options):
        done = subprocess.run(
            [sys.executable, "-m", "migrator", *map(str, arguments)], capture_output=True, text=True, **options
        )
        assert "Traceback" not in done.stderr and "could not handle" not in done.stderr + done.stdout, done.stderr
        return done

    return run


@pytest.fixture
def hub_model(make):
    """A copy of a Hub model's tokenizer files."""

    def copy(model):
        try:
            return make({name: file.data for name, file in locate_one(f"hf://{model}").open().files.items()})
        except HubError as error:
            if os.environ.get("TOKMIG_TEST_EVERYTHING"):
                raise
            pytest.skip(str(error))

    return copy
