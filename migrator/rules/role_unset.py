"""Batching needs a pad token, training an eos, and fill-mask a mask. Often another file knows which it is."""

from collections.abc import Iterator

from migrator.compare.proof import Allow
from migrator.edits import declaring
from migrator.formats import model_configs, names
from migrator.results import Severity
from migrator.rules.support import model_facts
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.kinds import Kind
from migrator.rules.support.rule import Fix, Problem, Rule
from migrator.wording import quoted

_HARM = {
    "pad": "`padding=True` raises",
    "eos": "Trainers cannot end a sample, and servers that ask the tokenizer have no stop token",
    "mask": "The fill-mask pipeline and masked training raise",
    "cls": "A GGUF made from this folder leaves it out, and `cls_token_id` is None",
    "sep": "A GGUF made from this folder leaves it out, and `sep_token_id` is None",
}


def _known_elsewhere(checked: CheckedFolder) -> dict[str, tuple[int, str]]:
    """For each unset role, the id of the special token that has it by another file, and which file that is."""
    reading, folder = checked.reading, checked.folder
    stated = model_configs.text_settings(folder) | model_configs.generation_settings(folder)
    found = {}
    for role in ("pad", "eos") if checked.kind is Kind.GENERATOR else ("pad",):
        # Of several stop ids, none need be the eos.
        if len(ids := model_configs.as_ids(stated.get(f"{role}_token_id"))) == 1:
            found[role] = ids[0], f"the model's `{role}_token_id`"
    if "ForMaskedLM" in model_facts.architectures(folder):
        masks = [reading.ids[text] for text in ("[MASK]", "<mask>") if text in reading.ids]
        found |= {"mask": (masks[0], "the vocabulary")} if len(masks) == 1 else {}
    before, after = reading.automatic_ids
    if checked.kind is Kind.ENCODER and len(before) == len(after) == 1 and not {"bos", "eos"} & reading.roles.keys():
        found |= {"cls": (before[0], "the post-processor"), "sep": (after[0], "the post-processor")}
    # A BERT that generates ends with sep.
    taken = {*reading.roles, *(["eos"] if "sep" in reading.roles else [])}
    return {
        role: (token_id, source)
        for role, (token_id, source) in found.items()
        if role not in taken and token_id in reading.table and reading.table[token_id].special
    }


def find(checked: CheckedFolder) -> Iterator[Problem]:
    if not checked.knows_class:
        return
    known = _known_elsewhere(checked)
    for role, (token_id, source) in known.items():
        text = quoted(checked.reading.table[token_id].content)
        evidence = f"there is no {role} token, though by {source} it is {text} ({token_id})"
        yield Problem(names.CONFIG, evidence, _HARM[role], f"Set `{role}_token` to it")
    if "pad" not in {*known, *checked.reading.roles} and checked.kind in (Kind.GENERATOR, Kind.ENCODER):
        severity: Severity = "warning" if checked.kind is Kind.ENCODER else "advice"
        advice = "To batch texts, give the role to a reserved slot or to eos"
        yield Problem(names.CONFIG, "there is no pad token", _HARM["pad"], advice, severity, fixable=False)


def fix(checked: CheckedFolder) -> Fix:
    roles = {role: checked.reading.table[token_id].content for role, (token_id, _) in _known_elsewhere(checked).items()}
    folder = checked.folder.with_json(names.CONFIG, declaring.with_roles(checked.config, roles))
    if names.MAP in folder:
        folder = folder.with_json(names.MAP, declaring.with_roles(folder.json(names.MAP), roles))
    return Fix(folder, [Allow(["role"], rows=roles), Allow(["list"], rows=set(roles.values()))])


RULE = Rule(
    "a role that this kind of model needs has no token",
    "warning",
    find,
    fix,
    order=55,
    concerns=[Kind.GENERATOR, Kind.ENCODER],
)
