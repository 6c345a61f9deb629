"""`tokmig generate`."""

import os
from collections.abc import Sequence

from migrator import targets as registry
from migrator.errors import TokmigError, WriteError
from migrator.formats import names
from migrator.formats.folder import Changes
from migrator.locations.locate import PathLike
from migrator.preset.source import Source, open_source
from migrator.results import Result
from migrator.rules.runner import check_output
from migrator.targets import Output
from migrator.wording import some, some_tokens
from migrator.writing import plan as plans
from migrator.writing.delivery import Delivery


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
    source = open_source(os.fspath(preset), None if base is None else os.fspath(base))
    source.weights, source.onto = weights, None if onto is None else os.fspath(onto)
    wanted = list(targets or ([] if templates else source.targets or ["unified"]))
    output = _built(source, wanted, [os.fspath(path) for path in templates])
    usual = os.path.join("build", source.name)
    directory = usual if out is None else os.fspath(out)
    _refuse_inputs(directory, source, [preset, *templates], output)

    result = Result(directory, "generated", notes=output.notes)
    if "unified" in wanted:
        result.findings = check_output(directory, output.files, output.release, output.notes)
    delivery = Delivery(check, diff)
    with delivery.holding(directory):
        is_ours = os.path.abspath(directory) == os.path.abspath(usual)
        plan = plans.over(directory, _leftovers(directory, output, source, is_ours) | output.files)
        replaced = [change.name for change in plan.changes if change.before is not None]
        if replaced and delivery.writes and not (force or is_ours):
            raise WriteError(f"{some(replaced)} here would be replaced", directory, "Pass `--force`, or see `--diff`")
        if removed := [change.name for change in plan.changes if change.after is None]:
            result.notes.append(f"removed, since loaders would mix them with this output: {some(removed, most=8)}")
        if output.release and not is_ours and (others := _unrelated_configs(directory, output)):
            result.notes.append(f"{some(others)} here is not from the base, and is left alone; see `tokmig check`")
        result.status = "generated" if plan.changes else "unchanged"
        return delivery.deliver(plan, result)


def _built(source: Source, wanted: list[str], templates: list[str]) -> Output:
    total = Output({})
    for name in sorted(set(wanted), key=registry.NAMES.index):
        output = registry.builder(name)(source)
        if name == "v5" and "unified" in wanted:
            output.files = {f"v5/{file}": data for file, data in output.files.items()}
        if name == "legacy" and "unified" in wanted:
            # Beside a decoder the legacy files lose nothing, and a release may have them already.
            output = Output({file: data for file, data in output.files.items() if file not in total.files})
        total.files |= output.files
        total.streamed |= output.streamed
        total.notes += output.notes
        total.release = total.release or output.release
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


def _refuse_inputs(directory: str, source: Source, files: list[PathLike], output: Output) -> None:
    real = os.path.realpath(directory)
    if real in map(os.path.realpath, source.inputs):
        raise WriteError("the output folder cannot be the input or the base", directory, "Choose another with `--out`")
    for file in files:
        parent, name = os.path.split(os.path.realpath(file))
        if parent == real and name in output.files:
            raise WriteError("the output would replace this input", os.fspath(file), "Choose another `--out`")


def _unrelated_configs(directory: str, output: Output) -> list[str]:
    absent = (name for name in (names.MODEL_CONFIG, names.GENERATION_CONFIG) if name not in output.files)
    return [name for name in absent if os.path.exists(os.path.join(directory, name))]


def _leftovers(directory: str, output: Output, source: Source, is_ours: bool) -> Changes:
    """Files of an earlier tokenizer, which loaders would mix with this one."""
    if not (os.path.isdir(directory) and names.CONFIG in output.files):
        return {}
    is_release = source.base is not None and any(map(names.is_vocabulary, output.files))
    if not (is_release or is_ours):
        return {}
    present = [name for name in os.listdir(directory) if os.path.isfile(os.path.join(directory, name))]
    ours = (names.GENERATION_CONFIG, names.MODEL_CONFIG) if is_ours else ()
    kept = () if is_release else (names.MAP, names.ADDED)
    return {name: None for name in present if (names.affects_tokens(name) or name in ours) and name not in kept}
