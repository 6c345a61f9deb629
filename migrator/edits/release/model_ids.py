"""Keeps the ids in `generation_config.json` and `config.json` in step with a release's roles."""

from typing import NamedTuple

from migrator.formats import model_configs, names
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.model import TokenSet
from migrator.preset.source import Source
from migrator.readers.tokenizer import Tokenizer
from migrator.wording import some

MUST_GROW = "the model's embeddings must grow"
_ALWAYS_STATED = ("bos", "eos", "pad")
_ENDS = ("id", "index")


class ModelNotes(NamedTuple):
    """What a release changed in its base's config.json, and how to grow the embeddings if they are too small."""

    changed: tuple[str, ...] = ()
    must_grow: str = ""

    @property
    def lines(self) -> list[str]:
        return [*self.changed, *filter(None, [self.must_grow])]


def _stated(new_ids: dict[str, int], settings: Json) -> dict[str, int]:
    """The other roles' ids, under the keys that these settings have for them."""
    keys = {f"{role}_token_{end}": new_ids[role] for role in new_ids if role not in _ALWAYS_STATED for end in _ENDS}
    return {key: token_id for key, token_id in keys.items() if type(settings.get(key)) is int}


def _with_processor_roles(folder: Folder, new: TokenSet, new_ids: dict[str, int]) -> Folder:
    for name in names.PROCESSOR_CONFIGS:
        settings = folder.json(name)
        texts = {f"{role}_token": new.roles[role] for role in new_ids if isinstance(settings.get(f"{role}_token"), str)}
        if changes := texts | _stated(new_ids, settings):
            folder = folder.with_json(name, settings | changes)
    return folder


def _without_stop_ids(folder: Folder, removed: set[int]) -> Folder:
    """A removed token's id may go to another token, which must not end generation for that."""
    stated = {
        names.MODEL_CONFIG: model_configs.text_settings(folder),
        names.GENERATION_CONFIG: folder.json(names.GENERATION_CONFIG),
    }
    for name, settings in stated.items():
        stops = model_configs.as_ids(settings.get("eos_token_id"))
        if (kept := [token_id for token_id in stops if token_id not in removed]) and kept != stops:
            folder = model_configs.with_ids_in(name, folder, {"eos_token_id": model_configs.stop_value(kept)})
    return folder


def with_ids(folder: Folder, old: TokenSet, source: Source) -> tuple[Folder, ModelNotes]:
    """The folder, and notes on what must be done to the model. config.json stays fit for the weights as they are.

    Where the same run grows the weights: every id is written, and `vocab_size` is left to that step.
    """
    new, grows = source.tokens, source.weights
    removed = {i for i, token in old.table.items() if source.renames.get(token.content, token.content) not in new.ids}
    folder = _without_stop_ids(folder, removed)
    new_ids = {
        role: token_id
        for role in new.roles
        if (token_id := new.role_id(role)) is not None and token_id != old.role_id(role)
    }
    moved = {f"{role}_token_id": new_ids[role] for role in _ALWAYS_STATED if role in new_ids}
    stops = [token_id for token_id in model_configs.stop_ids(folder) if token_id not in removed]
    more = [token_id for text in new.stop if (token_id := new.ids[text]) not in stops]
    if (
        more
        or (moved and names.GENERATION_CONFIG in folder)
        or ("eos_token_id" in moved and model_configs.stop_ids(folder))
    ):
        ids: Json = dict(moved)
        if more or "eos_token_id" in moved:
            eos = model_configs.as_ids(new.role_id("eos"))
            # Some consumers take only the first, so a new eos leads.
            order = [*eos, *stops] if "eos_token_id" in moved else [*stops, *eos]
            ids["eos_token_id"] = model_configs.stop_value([*order, *more])
        folder = model_configs.with_generation(folder, ids)

    if others := _stated(new_ids, folder.json(names.GENERATION_CONFIG)):
        folder = model_configs.with_generation(folder, others)
    folder = _with_processor_roles(folder, new, new_ids)

    rows = model_configs.embedding_rows(folder)
    room = rows or old.length
    settings = model_configs.text_settings(folder)
    moved |= _stated(new_ids, settings)
    now: Json = {}
    later: Json = {"vocab_size": new.length} if new.length > room else {}
    for key, token_id in moved.items() if names.MODEL_CONFIG in folder else ():
        present = settings.get(key)
        value = (
            model_configs.stop_value([token_id, *model_configs.as_ids(present)])
            if isinstance(present, list)
            else token_id
        )
        if key == "pad_token_id" and present is not None:
            continue  # the weights were trained with that row as padding
        (now if grows or token_id < room else later)[key] = value
    changed = [
        f"{names.MODEL_CONFIG} now has {key} {value}" for key, value in now.items() if settings.get(key) != value
    ]
    must_grow = ""
    if not grows and (new.length > max(room, old.length) or (later and moved)):
        edits = some((f"{key} to {value}" for key, value in later.items()))
        must_grow = (
            f"{MUST_GROW} from {room} to {new.length} rows: pass `--weights`, or "
            f"call model.resize_token_embeddings({new.length}), then in {names.MODEL_CONFIG} set {edits}"
        )
    return model_configs.with_model_ids(folder, now), ModelNotes(tuple(changed), must_grow)


def rows_for(base: Tokenizer, new: TokenSet) -> set[str]:
    """The keys that `with_ids` may change, as the proof names them."""
    files = (names.MODEL_CONFIG, names.GENERATION_CONFIG, *names.PROCESSOR_CONFIGS)
    keys = [f"{role}_token{end}" for role in {*new.roles, "eos"} for end in ("", "_id", "_index")]
    rows = {f"{name}: {key}" for name in files for key in keys}
    if section := model_configs.text_section(base.folder.json(names.MODEL_CONFIG)):
        rows.add(f"{names.MODEL_CONFIG}: {section}")
    # A new generation_config.json takes these over from config.json.
    carried = () if names.GENERATION_CONFIG in base.folder else model_configs.generation_settings(base.folder)
    return rows | {f"{names.GENERATION_CONFIG}: {key}" for key in (*carried, "_from_model_config")}
