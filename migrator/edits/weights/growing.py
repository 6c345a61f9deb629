"""A release as a whole model: its weights with a row for each token, and the files that go with them."""

import os
from collections.abc import Collection, Iterator
from typing import NamedTuple

from migrator.compare.proof import Allow, Edit
from migrator.edits.weights import refusals
from migrator.edits.weights.companions import companions, refuse_modules_by_token
from migrator.edits.weights.grown_files import GrownFiles
from migrator.edits.weights.starting_rows import StartingRows, starting_rows
from migrator.errors import TokmigError, from_os_error
from migrator.formats import model_configs, names
from migrator.formats.folder import Folder
from migrator.formats.large_file import LargeFile, Span, StreamedFile
from migrator.preset.source import Source
from migrator.readers.tokenizer import Tokenizer
from migrator.readers.weights import size_keys
from migrator.readers.weights.embeddings import Embeddings
from migrator.readers.weights.token_tensors import OTHER_MODALITY
from migrator.readers.weights.untrained import RowJudge
from migrator.wording import counted, quoted, some, some_tokens


class Grown(NamedTuple):
    """`files` and `streamed` go beside those of `edit.folder`."""

    edit: Edit
    files: dict[str, bytes]
    streamed: dict[str, StreamedFile]
    notes: list[str]


def with_weights(source: Source, release: Edit) -> Grown:
    if source.base is None:
        raise TokmigError("`--weights` needs a base that holds a model", source.name, "Give one with `--base`")
    base, tokenizer = source.base, Tokenizer.of(release.folder)
    embeddings = refusals.usable_embeddings(base.folder)
    checkpoint, main, size = embeddings.checkpoint, embeddings.main, embeddings.size
    # An input table may hold a placeholder past `vocab_size` already, which is no reason to grow.
    length = tokenizer.tokens.length
    added = length - size if length > min(main.rows, max(size, base.tokens.length)) else 0
    others = companions(base.folder)
    if added:
        # Before the rows are read, which downloads a model that is on the Hub.
        refusals.refuse_ambiguous(embeddings, length - 1, base.tokens.length, base.folder.place)
        refuse_modules_by_token(base.folder, others, size)

    with open(checkpoint.files[main.tensor.file].path(), "rb") as stream:
        judge = RowJudge(stream, main.tensor, base.tokens.length)
        plan = starting_rows(source, base, tokenizer, embeddings, judge)
    if plan.fresh and not added:
        refusals.refuse_ambiguous(embeddings, max(plan.fresh), base.tokens.length, base.folder.place)

    weights = GrownFiles(embeddings, plan, added, judge.blank_length)
    files, streamed = weights.index(), weights.streamed() | {name: _copy_of(file) for name, file in others.items()}
    notes = [*_notes(embeddings, plan, added, release.folder), *_left_behind(base.folder, {*files, *streamed})]
    return Grown(_with_config(release, embeddings, added), files, streamed, notes)


def _with_config(release: Edit, embeddings: Embeddings, added: int) -> Edit:
    # The base's weights no longer belong beside these files.
    folder = Folder(release.folder.place, release.folder.files)
    if added:
        has_per_layer_table = any(one.is_per_layer for one in embeddings.tensors)
        config = folder.json(names.MODEL_CONFIG)
        config = size_keys.with_length(config, embeddings.size, embeddings.size + added, has_per_layer_table)
        folder = folder.with_json(names.MODEL_CONFIG, config)
    return release.then(folder, Allow(["model setting"]))


def _copy_of(file: LargeFile) -> StreamedFile:
    path = file.path()
    try:
        size = os.path.getsize(path)
    except OSError as error:
        raise from_os_error(error) from None
    return StreamedFile(size, lambda: iter([Span(path, 0, size)]))


def _notes(embeddings: Embeddings, plan: StartingRows, added: int, release: Folder) -> Iterator[str]:
    size = embeddings.size
    if added:
        yield f"grew {some_tokens(one.name for one in embeddings.tensors)} from {size} to {size + added} rows"
    if reused := [text for token_id, text in plan.fresh.items() if token_id < size]:
        yield f"reset {counted(len(reused), 'unused row')}, for {some_tokens(reused)}"
    if plan.fresh:
        starts = ["the mean of the trained rows"] if len(plan.from_words) < len(plan.fresh) else []
        starts += ["their `init` words"] if plan.from_words else []
        yield f"new rows start from {' or '.join(starts)}; fine-tune the model to give them meaning"
    yield from plan.notes
    for token_id, key, section in model_configs.named_ids(embeddings.config):
        if token_id in plan.fresh and OTHER_MODALITY.search(key):
            yield f"{quoted(plan.fresh[token_id])} has id {token_id}, which the model takes for its `{section}{key}`"
    last_text_id = release.json(names.GENERATION_CONFIG).get("no_timestamps_token_id")
    if type(last_text_id) is int and max(plan.fresh, default=0) > last_text_id:
        yield f"in `generate`, the model takes every id above {last_text_id} for a timestamp, the new ones too"


def _left_behind(folder: Folder, written: Collection[str]) -> Iterator[str]:
    tops = {name.split("/")[0] for name in folder.others} - {name.split("/")[0] for name in written}
    if left := sorted(name for name in tops if not name.startswith(".")):
        yield f"left out, as out of date or not needed to run the model: {some(map(quoted, left), most=8)}"
