"""Plans what `generate` and `migrate --out` leave in a folder that may hold other files, some of them the user's."""

import operator
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import reduce

from migrator.compare.proof import Edit
from migrator.formats import names
from migrator.formats.folder import File, Folder
from migrator.formats.large_file import StreamedFile
from migrator.wording import some
from migrator.writing import links
from migrator.writing import plan as plans
from migrator.writing.destination_configs import MODEL_CONFIGS, with_their_configs
from migrator.writing.own_files import OwnFiles
from migrator.writing.plan import Change, Plan
from migrator.writing.same_model import is_for_same_tensors

_WEIGHTS = re.compile(r".*\.(safetensors|h5|msgpack|onnx|pt|pth|ckpt)|.*model.*\.bin")
# What transformers loads a model from, so that any two of them in a folder compete.
_CHECKPOINT = re.compile(r"model(-\d+-of-\d+)?\.safetensors(\.index\.json)?")


@dataclass(frozen=True)
class Contents:
    """A tokenizer comes only as the `edit` that proves it. `files` are other formats, and `streamed` are large."""

    edit: Edit | None
    files: Mapping[str, bytes] = field(default_factory=dict)
    streamed: Mapping[str, StreamedFile] = field(default_factory=dict)
    # The folder that `files` were converted from.
    base: Folder | None = None

    @property
    def has_weights(self) -> bool:
        return any(name.endswith(".safetensors") for name in self.streamed)


class OutputFolder:
    """After `plan`, `notes` tell the user what is unusual, and `kept_configs` are model configs that stay theirs."""

    def __init__(self, directory: str, own: OwnFiles) -> None:
        self.directory, self.own = directory, own
        self.present = _file_names(directory)
        self.notes: list[str] = []
        self.kept_configs: list[str] = []
        self.edit: Edit | None = None
        self._wanted: set[str] = set()

    def plan(self, contents: Contents, trees: tuple[str, ...]) -> Plan:
        """`trees` are where links among the input's files may lead."""
        files = dict(contents.files)
        modes: dict[str, int] = {}
        if contents.edit:
            self.edit = self._fitted(_with_loose_files(contents.edit, contents.files), contents)
            files |= {name: file.data for name, file in self.edit.folder.files.items()}
            old = self.edit.original
            # Weights, their shard index and the files beside them.
            carried = [name for name in (*contents.files, *contents.streamed) if name.split("/")[0] in old.others]
            places = {name: os.path.join(old.place, name) for name in carried}
            places |= {name: file.place for name, file in old.files.items()}
            modes = links.widest_modes(places, (old.place, *trees))
            if made_from := [modes[name] for name in old.files if name in modes]:
                modes = dict.fromkeys(files, reduce(operator.and_, made_from)) | modes
        elif contents.base:  # another format may hold the text of a template
            templates = {name: file.place for name, file in contents.base.files.items() if name.endswith(".jinja")}
            links.widest_modes(templates, (contents.base.place, *trees))
        plan = plans.over(self.directory, {**files, **contents.streamed})
        plan.widest_modes = modes
        self._wanted = {*files, *contents.streamed}
        return plan

    def add_removals(self, plan: Plan, unwanted: list[str]) -> None:
        changes = plan.changes + plans.over(self.directory, dict.fromkeys(unwanted)).changes
        plan.changes = sorted(map(self.own.marked, changes))

    def claim(self, written: list[Change]) -> None:
        self.own.add([change for change in written if change.name not in self.kept_configs])

    def leftovers(self, contents: Contents, with_own: bool) -> list[str]:
        """Files of an earlier model that loaders would mix with this one. `with_own` is for the default folder."""
        others = [name for name in self.present if name not in self._wanted]
        found = [name for name in others if contents.has_weights and _CHECKPOINT.fullmatch(name)]
        if contents.edit:
            found += filter(_affects_tokens, others)
        elif with_own and names.CONFIG in self._wanted:
            earlier = (name for name in others if _affects_tokens(name) and name not in (names.MAP, names.ADDED))
            found += (name for name in earlier if name in self.own)
        if with_own and names.CONFIG in self._wanted:
            found += (name for name in others if name in MODEL_CONFIGS and self._is_free(name, contents))
        return found

    def replaced(self, plan: Plan) -> list[Change]:
        """The changes by which a file's content would be lost, were it not for `undo`."""
        return [change for change in plan.changes if change.before is not None and change.name not in self.kept_configs]

    def _is_free(self, config: str, contents: Contents) -> bool:
        """Whether a model config here is tokmig's own, and describes no weights that stay."""
        return config in self.own and (contents.has_weights or not any(map(_WEIGHTS.fullmatch, self.present)))

    def _fitted(self, edit: Edit, contents: Contents) -> Edit:
        kept = [name for name in MODEL_CONFIGS if name in self.present and not self._is_free(name, contents)]
        if not kept:
            return edit
        there = Folder(self.directory, {name: File.at(os.path.join(self.directory, name), name) for name in kept})
        if contents.has_weights and not is_for_same_tensors(self.directory, edit):
            return edit  # those weights go, and their configs with them
        self.kept_configs = kept
        edit, notes = with_their_configs(edit, there, contents.has_weights)
        self.notes += notes
        return edit


def _with_loose_files(edit: Edit, files: Mapping[str, bytes]) -> Edit:
    """What a loader would read beside the tokenizer must be shown to change nothing."""
    read = {name: data for name, data in files.items() if _affects_tokens(name) or name in edit.folder}
    read = {name: data for name, data in read.items() if name not in edit.folder or edit.folder[name].data != data}
    if not read:
        return edit
    return edit.then(edit.folder.with_changes(read), hint=f"Write {some(read)} to a folder without the release")


def _affects_tokens(name: str) -> bool:
    return names.affects_tokens(name) or (name.startswith(f"{names.MORE_TEMPLATES}/") and name.endswith(".jinja"))


def _file_names(directory: str) -> list[str]:
    found: list[str] = []
    for prefix in ("", f"{names.MORE_TEMPLATES}/"):
        if os.path.isdir(folder := os.path.join(directory, prefix)):
            found += (prefix + entry.name for entry in os.scandir(folder) if not entry.is_dir())
    return sorted(found)
