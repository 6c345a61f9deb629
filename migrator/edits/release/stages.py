"""Writes into tokenizer.json what transformers lays over it from the config, so that `tokenizers` agrees."""

from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.readers.transformers import sources
from migrator.readers.transformers.families import bert


def with_switches(folder: Folder, settings: Json) -> Folder:
    file = sources.tokenizer_json(folder)
    if file is None:
        return folder
    options = {
        ("normalizer", "BertNormalizer"): bert.SWITCHES,
        ("pre_tokenizer", "ByteLevel"): {"add_prefix_space": ""},
    }
    members: Json = {}
    for (name, kind), switches in options.items():
        stage = file.document.get(name) or {}
        given = {option or key: settings[key] for key, option in switches.items() if type(settings.get(key)) is bool}
        if given and stage.get("type") == kind:
            members[name] = stage | given
    return file.in_folder(folder, members) if members else folder


def with_unknown_token(folder: Folder, text: str) -> Folder:
    """5.x gives WordPiece the unk role's token, and 4.x the one in this file."""
    file = sources.tokenizer_json(folder)
    model = file.document["model"] if file else {}
    if file is None or "merges" in model or model.get("unk_token") in (None, text):
        return folder
    return (
        folder
        if file.vocabulary.id_of(text) is None
        else file.in_folder(folder, {"model": model | {"unk_token": text}})
    )
