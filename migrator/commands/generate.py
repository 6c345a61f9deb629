"""`tokmig generate`."""

import os
import shlex
from collections.abc import Sequence

from migrator import targets as registry
from migrator.edits.release.model_ids import MUST_GROW, ModelNotes
from migrator.errors import TokmigError, WriteError
from migrator.formats import model_configs, names
from migrator.formats.folder import Folder, same_bytes
from migrator.locations.locate import PathLike
from migrator.preset.source import Source, open_source
from migrator.results import Result
from migrator.rules.support.runner import check_output
from migrator.targets import Output
from migrator.wording import some_tokens
from migrator.writing.delivery import Delivery
from migrator.writing.output_folder import Contents

# Where a target goes whose files have the same names as the release's.
_SUBFOLDERS = {"v5": "v5", "tokenizers-v2": "v2"}


def generate(
    preset: PathLike,
    *,
    targets: Sequence[str] = (),
    base: PathLike | None = None,
    templates: Sequence[PathLike] = (),
    out: PathLike | None = None,
    weights: bool = False,
    onto: PathLike | None = None,
    force: bool = False,
    check: bool = False,
    diff: bool = False,
) -> Result:
    """Expands a preset, or converts a tokenizer, into `out`."""
    for name in targets:
        registry.builder(name)
    source = open_source(os.fspath(preset), _text(base), onto=_text(onto), to_release=True)
    source.weights = weights
    wanted = list(targets or ([] if templates or onto else source.targets or ["unified"]))
    wanted += ["gguf"] if onto else []
    output = _built(source, wanted, [os.fspath(path) for path in templates])
    if weights:
        _add_weights(source, output)
    usual = os.path.join("build", source.name)
    directory = usual if out is None else os.fspath(out)
    _refuse_inputs(directory, source, [preset, *templates, *([onto] if onto else [])], output)

    result = Result(directory, "generated", notes=output.notes)
    if output.verdict:
        result.portable, result.readers = output.verdict.portable, output.verdict.readers
    if "unified" in wanted:
        result.findings = check_output(directory, output.files, output.release, output.notes, output.model_notes)
    command = shlex.join(["generate", os.fspath(preset), *(["--weights"] if weights else [])])
    is_default = os.path.abspath(directory) == os.path.abspath(usual)
    contents = Contents(output.release, output.files, output.streamed, source.base.folder if source.base else None)
    written = Delivery(check, diff, command).generated(contents, result, force, is_default)
    if written and output.release and written.folder is not output.release.folder:
        result.notes = _fitted_notes(
            result.notes, output.model_notes, output.release.folder, written.folder, source.tokens.length
        )
    return result


def _text(path: PathLike | None) -> str | None:
    return None if path is None else os.fspath(path)


def _fitted_notes(notes: list[str], on_base: ModelNotes, planned: Folder, written: Folder, tokens: int) -> list[str]:
    """The notes on the base's config.json do not hold where the destination has its own."""
    if same_bytes(planned.files.get(names.MODEL_CONFIG), written.files.get(names.MODEL_CONFIG)):
        return notes
    notes = [note for note in notes if note not in on_base.lines]
    if (rows := model_configs.embedding_rows(written)) and rows < tokens:
        steps = f"call model.resize_token_embeddings({tokens}), save the model here, and run this command again"
        notes.append(f"{MUST_GROW} from {rows} to {tokens} rows: {steps}")
    return notes


def _built(source: Source, wanted: list[str], templates: list[str]) -> Output:
    total = Output({}, list(source.notes))
    for name in sorted(set(wanted), key=registry.NAMES.index):
        output = registry.builder(name)(source)
        if name in _SUBFOLDERS and "unified" in wanted:
            output.files = {f"{_SUBFOLDERS[name]}/{file}": data for file, data in output.files.items()}
        if name == "legacy" and "unified" in wanted:
            # Beside a decoder the legacy files lose nothing, and a release may have them already.
            output = Output({file: data for file, data in output.files.items() if file not in total.files})
        total.files |= output.files
        total.streamed |= output.streamed
        total.notes += output.notes
        if output.release:
            total.model_notes = output.model_notes
        total.release, total.verdict = total.release or output.release, total.verdict or output.verdict
    if source.renames and source.base and "unified" not in wanted and not {"legacy", "v5"}.isdisjoint(wanted):
        total.notes.append(
            f"the base still has {some_tokens(source.renames)}, so beside it the new names would get other ids; "
            "add `--target unified` for the renamed vocabulary"
        )
    for path in templates:
        from migrator.targets import user_template

        for file, data in user_template.build(source, path).files.items():
            if file in total.files:
                raise TokmigError(f"this would write {file}, which is written already", path, "Rename the template")
            total.files[file] = data
    return total


def _add_weights(source: Source, output: Output) -> None:
    from migrator.edits.weights.growing import with_weights

    if output.release is None:
        hint = "Add `--target unified`" if source.base else "Give one with `--base`"
        raise TokmigError("`--weights` needs a release, made from a base that holds a model", source.name, hint)
    grown = with_weights(source, output.release)
    output.release = grown.edit
    output.files |= {name: file.data for name, file in grown.edit.folder.files.items()} | grown.files
    output.streamed |= grown.streamed
    output.notes += grown.notes


def _refuse_inputs(directory: str, source: Source, files: list[PathLike], output: Output) -> None:
    real = os.path.realpath(directory)
    if real in map(os.path.realpath, source.inputs):
        raise WriteError("the output folder cannot be the input or the base", directory, "Choose another with `--out`")
    for file in files:
        parent, name = os.path.split(os.path.realpath(file))
        if parent == real and (name in output.files or name in output.streamed):
            raise WriteError("the output would replace this input", os.fspath(file), "Choose another `--out`")
