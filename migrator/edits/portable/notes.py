"""What making a folder portable changes for whom, and what stands in the way where it cannot be done."""

from migrator.compare.portability import Verdict, reference_of
from migrator.compare.readings import unequal
from migrator.compare.trial import Disagreement
from migrator.edits.portable.class_choice import reason_to_keep
from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.readers.lone_file import LONE_FILE
from migrator.readers.transformers import classes
from migrator.readers.transformers.families import VERIFIED
from migrator.readers.transformers.reader import read_all
from migrator.readers.transformers.versions import REFERENCES, SLOW, by_name
from migrator.wording import quoted, some, some_tokens

_MOST_IDS_SHOWN = 12


def changes_for_whom(old: Folder, new: Folder, before: Verdict, after: Verdict) -> list[str]:
    if new is old:
        return []
    notes = []
    if names.TOKENIZER in new and names.TOKENIZER not in old:
        notes.append(f"{names.TOKENIZER} is made from the older files, which stay")
    if (now := classes.declared_name(new)) != (then := classes.declared_name(old)):
        old_class = then or "the class that `model_type` implies"
        reason = f"{old_class} does not read alike in every version"
        if not (then or old.json(names.MODEL_CONFIG).get("model_type")):
            reason = "the folder named none"
        notes.append(f"the class is now {now}, since {reason}")
    mended: dict[str, list[str]] = {}
    for one in before.disagreements:
        if after.readers[one.reader] == "same" and not (one.reader == LONE_FILE and LONE_FILE not in old):
            mended.setdefault(_change(one, before.reference or ""), []).append(one.reader)
    notes += [f"for {some(readers)}: {change}" for change, readers in mended.items()]
    reference = read_all(old).working[by_name(before.reference or "")]
    shown = read_all(new).working[reference.loader].table
    if idle := [token.content for i, token in reference.table.items() if token != shown.get(i)]:
        notes.append(f"{some_tokens(idle)} now show the flags that {reference.reader} has always matched them by")
    slow = [read_all(folder).working.get(SLOW) for folder in (old, new)]
    if slow[0] and slow[1] and slow[0].in_rust != slow[1].in_rust:
        notes.append("for `use_fast=False` in transformers 4: it now gives the same Rust tokenizer as the default")
    elif slow[0] and slow[1] and (changes := unequal(slow[0], slow[1]).differences()):
        notes.append(f"for {SLOW.name}: {some(map(str, changes), most=2)}")
    return notes


def _change(one: Disagreement, reference: str) -> str:
    if one.kind == "fails":
        return "the folder now loads"
    if one.kind == "ids" and one.example:
        was, now = (_shown(one.example.ids[reader]) for reader in (one.reader, reference))
        return f"{quoted(one.example.text)} was {was} and is now {now}, as in {reference}"
    return f"it no longer {one.detail}" if one.kind != "unknown" else f"it now reads the folder as {reference} does"


def _shown(ids: list[int]) -> str:
    return f"[{', '.join(map(str, ids[:_MOST_IDS_SHOWN]))}{', ...' * (len(ids) > _MOST_IDS_SHOWN)}]"


def obstacle_to(folder: Folder, verdict: Verdict) -> str:
    readings = read_all(folder)
    reference = reference_of(readings, by_name(verdict.reference).generation) if verdict.reference else None
    first = next((one for one in verdict.disagreements if one.reader != LONE_FILE), verdict.disagreements[0])
    symptom = f"{first.reader} {first.detail}"
    if classes.has_own_code(folder):
        return f"the repository has tokenizer code of its own, which tokmig never runs; {symptom}"
    if reference is None:
        usual = next((one for one in verdict.disagreements if one.reader == REFERENCES[4].name), first)
        return f"there is no reader for the others to agree with: {usual.reader} {usual.detail}"
    if reference.cls.name not in VERIFIED:
        return f"tokmig cannot try {reference.cls.name}"
    if not reference.can_be_stated:
        return f"{reference.reader} matches a token both before and after normalising, which no file can state"
    if reference.rust_form is None:
        others = f"; {symptom}" if first.reader != LONE_FILE else ""
        return f"{reference.cls.name} splits text with code of its own, so there can be no {names.TOKENIZER}{others}"
    if first.kind == "fails":
        return symptom
    if reason := reason_to_keep(folder, reference):
        return f"{reason}, and with it {symptom}"
    model_type = str(folder.json(names.MODEL_CONFIG).get("model_type"))
    if first.reader != LONE_FILE and classes.measured("overriding_types", model_type, by_name(first.reader)):
        return f"for the model type `{model_type}`, {first.reader} chooses the class itself, and {first.detail}"
    return f"{symptom}, and no change mends that without changing {reference.reader}"
