"""Makes a whole tokenizer of a base that is only what a trainer wrote, and so names no class."""

import os

from migrator.errors import FileError, TokmigError
from migrator.formats import converted, jsontext, names
from migrator.formats.file_kinds import in_plain_utf8
from migrator.formats.folder import File, Folder
from migrator.formats.jsontext import Json
from migrator.formats.sentencepiece_model import SentencePieceModel, is_tiktoken
from migrator.formats.tokenizer_json import TokenizerJson
from migrator.formats.v2.downgrade import downgraded
from migrator.formats.v2.stages import Inexpressible
from migrator.model import STANDARD_ROLES
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.post_processor import stated_automatic_ids
from migrator.readers.transformers import classes, sources
from migrator.readers.transformers.versions import BY_AUTHORITY, NEWEST
from migrator.wording import quoted, some

_TRAINED_FILES = (".model", ".tiktoken")
TEXT_INPUTS = ["input_ids", "attention_mask"]


def trained_file_in(path: str) -> str:
    """A trainer's file goes by any name, such as `m.model`. A folder that holds only such a one stands for it."""
    present = os.listdir(path) if os.path.isdir(path) else []
    trained = [name for name in present if name.endswith(_TRAINED_FILES)]
    is_alone = len(trained) == 1 and not any(map(names.belongs_to_tokenizer, present))
    return os.path.join(path, trained[0]) if is_alone else path


def completed(
    folder: Folder, path: str, split_pattern: str | None, class_name: object = None
) -> tuple[Folder, list[str]]:
    """The folder with a tokenizer.json, the generic class and the roles that its files state, and notes on that."""
    if saved := in_plain_utf8(folder):
        folder = folder.with_changes(saved)
    folder, roles, notes = _in_format_1(folder)
    if not _names_no_class(folder):
        return folder, notes
    # A class that the preset names reads the older vocabulary files in its own way.
    if class_name not in (None, classes.GENERIC, classes.GENERIC_5) and names.TOKENIZER not in folder:
        return folder.with_json(names.CONFIG, folder.config | {names.CLASS: class_name}).read_back(), notes
    if trained := _trained_file(folder, os.path.basename(path)):
        unused = [name for name in folder.files if name.endswith(_TRAINED_FILES) or name == names.TOKENIZER]
        if is_tiktoken(trained):
            document = converted.from_ranks(trained, split_pattern)
            if not split_pattern:
                notes.append("ranks do not say how text is split: Llama 3's pattern is assumed; see `split_pattern`")
        else:
            document, roles = converted.from_piece_model(trained), _piece_roles(trained.parsed(SentencePieceModel))
            unused.remove(trained.name)
        folder = folder.with_changes({**dict.fromkeys(unused), names.TOKENIZER: jsontext.dump(document)})
    file = sources.tokenizer_json(folder)
    if file is None:
        return folder, notes
    if names.CONFIG in folder or names.MAP in folder:
        roles = {}
    else:
        roles = roles or _stated_roles(file)
        found = some((f"{role} {quoted(text)}" for role, text in roles.items()), most=7) if roles else "none"
        notes.append(f"the base has no config, so it gets the generic class and the roles that its file shows: {found}")
    has_cls = "cls" in roles or folder.config.get("cls_token") or folder.json(names.MAP).get("cls_token")
    config: Json = {f"{role}_token": text for role, text in roles.items() if role in STANDARD_ROLES}
    if own := {f"{role}_token": text for role, text in roles.items() if role not in STANDARD_ROLES}:
        config[names.EXTRA] = own
    config["model_input_names"] = ["input_ids", "token_type_ids", "attention_mask"] if has_cls else TEXT_INPUTS
    if names.CONFIG not in folder:
        config["clean_up_tokenization_spaces"] = False
    return folder.with_json(names.CONFIG, config | folder.config | {names.CLASS: classes.GENERIC}).read_back(), notes


def _in_format_1(folder: Folder) -> tuple[Folder, dict[str, str], list[str]]:
    """The folder with a tokenizer.json that transformers can load, the roles that the file named, and a note."""
    file = sources.tokenizer_json(folder)
    if file is None or not file.is_new_format:
        return folder, {}, []
    try:
        document = downgraded(folder.json(names.TOKENIZER))
        roles = {key.removesuffix("_token"): text for key, text in (file.document.get("role_to_token") or {}).items()}
    except Inexpressible as stage:
        raise FileError(f"transformers needs format 1.0, which cannot express {stage}", file.place) from None
    except (KeyError, TypeError, AttributeError, ValueError):
        raise FileError("this is not format 2.0 as tokenizers 1.0 saves it", file.place, "Export it again") from None
    note = f"the base's {names.TOKENIZER} is in format 2.0, which transformers cannot load, so it is read as 1.0"
    return folder.with_changes({names.TOKENIZER: jsontext.dump(document)}), roles, [note]


def _names_no_class(folder: Folder) -> bool:
    try:
        refusal, newest = classes.choose(folder, BY_AUTHORITY[0]).refusal, classes.choose(folder, NEWEST)
    except LoadFailure:
        return False
    is_unnamed = refusal is not None and refusal.cause is Cause.CLASS_MISSING
    has_class_by_model_type = newest.refusal is None and newest.cls is not classes.generic(NEWEST)
    return is_unnamed and not has_class_by_model_type and names.ADAPTER_CONFIG not in folder


def _trained_file(folder: Folder, named: str) -> File | None:
    """The file to convert: the one that the user named, or else the only one."""
    trained = [name for name in folder.files if name.endswith(_TRAINED_FILES)]
    if named in trained:
        return folder[named]
    # Beside a config, the ids may be those of a class that shifts the pieces.
    if not trained or not names.MARKERS.isdisjoint(folder.files):
        return None
    if len(trained) > 1:
        raise TokmigError(f"this holds several vocabularies: {some(trained)}", folder.place, "Name one as the base")
    return folder[trained[0]]


def _piece_roles(model: SentencePieceModel) -> dict[str, str]:
    roles = model.roles | {"pad": model.pad_piece}
    return {role: piece for role, piece in roles.items() if piece and piece in model.pieces}


def _stated_roles(file: TokenizerJson) -> dict[str, str]:
    """The model's unknown token, the padding's token, and those that are put around each text."""
    model, texts = file.document["model"], {token_id: token.content for token_id, token in file.added}
    found = {
        "unk": model.get("unk_token") or texts.get(model.get("unk_id")),
        "pad": (file.document.get("padding") or {}).get("pad_token"),
    }
    if automatic := stated_automatic_ids(file):
        first, last = (texts.get(side[0]) if len(side) == 1 else None for side in automatic)
        found |= {"cls": first, "sep": last} if "cls" in (first or "").lower() else {"bos": first, "eos": last}
    known = set(texts.values())
    return {role: t for role, t in found.items() if t and (t in known or file.vocabulary.id_of(t) is not None)}
