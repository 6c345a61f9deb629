"""Makes every loader put the same automatic bos and eos around a text."""

from collections.abc import Mapping
from typing import Any

from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.formats.tokenizer_json import TokenizerJson
from migrator.model import TokenSet
from migrator.readers.post_processor import AutomaticIds, stated_automatic_ids
from migrator.readers.transformers import classes, sources
from migrator.readers.transformers.automatic_ids import usual_sides
from migrator.readers.transformers.loader_reading import LoaderReading
from migrator.readers.transformers.versions import NEWEST


def wanted_ids(base: LoaderReading, tokens: TokenSet, flags: Mapping[str, Any]) -> AutomaticIds:
    """The base's automatic ids, with each role's new token, and bos or eos added or dropped as `flags` say."""
    sides = []
    for side, usual, flag in zip(base.automatic_ids, _roles_around_text(base), ("bos", "eos"), strict=True):
        moved = {
            base.ids.get(base.roles[r]): tokens.ids[tokens.roles[r]]
            for r in reversed(usual)
            if r in base.roles and r in tokens.roles
        }
        ids = tuple(moved.get(token_id, token_id) for token_id in side)
        if (wanted := flags.get(f"add_{flag}_token")) is not None:
            ids = (tokens.ids[tokens.roles[flag]],) if wanted else ()
        sides.append(ids)
    return AutomaticIds(*sides)


def _roles_around_text(base: LoaderReading) -> tuple[list[str], list[str]]:
    """The roles that the automatic ids follow, before a text and after it. The first that fits counts."""
    family = classes.named(base.cls.name, NEWEST)
    if family and family.automatic_roles and any(family.automatic_roles):
        return family.automatic_roles
    if by_class := usual_sides(base.cls):
        return by_class
    # An encoder keeps to cls and sep under the generic class too, though bos and eos often name the same tokens.
    if base.automatic_ids == ((base.role_id("cls"),), (base.role_id("sep"),)):
        return ["cls"], ["sep"]
    return ["bos", "cls"], ["eos", "sep"]


def with_flags(folder: Folder, automatic_ids: AutomaticIds, tokens: TokenSet) -> Folder:
    """The config's flags state the automatic ids, if they can. 5.x goes by them where there is no tokenizer.json."""
    flags = {}
    for role, side in zip(("bos", "eos"), automatic_ids, strict=True):
        if side not in ((), (tokens.role_id(role),)):
            return folder
        flags[f"add_{role}_token"] = bool(side)
    return folder.with_json(names.CONFIG, folder.config | flags)


def with_post_processor(folder: Folder, automatic_ids: AutomaticIds, texts: Mapping[int, str]) -> Folder:
    file = sources.tokenizer_json(folder)
    if file is None or (stated := stated_automatic_ids(file) or AutomaticIds()) == automatic_ids:
        return folder
    processor: Any = file.document.get("post_processor")
    moved = dict(zip(stated.before + stated.after, automatic_ids.before + automatic_ids.after, strict=False))
    if AutomaticIds(*(tuple(moved.get(i, -1) for i in side) for side in stated)) == automatic_ids:
        processor = _with_ids(processor, {old: new for old, new in moved.items() if old != new}, texts)
    else:
        steps = [] if processor is None else processor.get("processors", [processor])
        steps = [step for step in steps if step.get("type") == "ByteLevel"] + [_template(file, automatic_ids, texts)]
        processor = steps[0] if len(steps) == 1 else {"type": "Sequence", "processors": steps}
    return file.in_folder(folder, {"post_processor": processor})


def _with_ids(processor: Json, moved: Mapping[int, int], texts: Mapping[int, str]) -> Json:
    """The same processor with other tokens in it, so that its form for pairs of texts is kept."""
    if "processors" in processor:
        return processor | {"processors": [_with_ids(step, moved, texts) for step in processor["processors"]]}
    if "cls" in processor:
        new = {key: moved[processor[key][1]] for key in ("cls", "sep") if processor[key][1] in moved}
        return processor | {key: [texts[token_id], token_id] for key, token_id in new.items()}
    if "single" not in processor:
        return processor
    special, new_names = {}, {}
    for name, token in processor.get("special_tokens", {}).items():
        if len(token["ids"]) == 1 and token["ids"][0] in moved:
            token = _special(moved[token["ids"][0]], texts)
        special[token["id"]], new_names[name] = token, token["id"]

    def piece(old: Json) -> Json:
        if "SpecialToken" in old:
            return {"SpecialToken": old["SpecialToken"] | {"id": new_names[old["SpecialToken"]["id"]]}}
        return old | {"ids": [moved.get(i, i) for i in old["ids"]]} if "ids" in old else old

    forms = {form: list(map(piece, processor[form])) for form in ("single", "pair") if form in processor}
    return processor | forms | ({"special_tokens": special} if special else {})


def _special(token_id: int, texts: Mapping[int, str]) -> Json:
    return {"id": texts[token_id], "ids": [token_id], "tokens": [texts[token_id]]}


def _template(file: TokenizerJson, automatic_ids: AutomaticIds, texts: Mapping[int, str]) -> Json:
    def around(name: str, type_id: int) -> list[Json]:
        if file.is_new_format:
            pieces: list[Json] = [
                *({"ids": [i]} for i in automatic_ids.before),
                {"seq": name},
                *({"ids": [i]} for i in automatic_ids.after),
            ]
            return [piece | {"type_id": type_id} for piece in pieces]
        before, after = (
            [{"SpecialToken": {"id": texts[i], "type_id": type_id}} for i in side] for side in automatic_ids
        )
        return [*before, {"Sequence": {"id": name, "type_id": type_id}}, *after]

    template = {"type": "TemplateProcessing", "single": around("A", 0), "pair": around("A", 0) + around("B", 1)}
    special = {texts[i]: _special(i, texts) for i in automatic_ids.before + automatic_ids.after}
    return template if file.is_new_format else template | {"special_tokens": special}
