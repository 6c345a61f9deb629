"""Where a role's key is missing or out of range, llama.cpp takes a fixed id, whatever token has it."""

from collections.abc import Iterator

from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.gguf_checked import MEND, gguf_of
from migrator.rules.support.kinds import Kind
from migrator.rules.support.rule import Problem, Rule
from migrator.wording import quoted


def find(checked: CheckedFolder) -> Iterator[Problem]:
    file, reading = gguf_of(checked)
    texts = reading.vocabulary.texts
    for role in dict.fromkeys([*reading.stated_role_ids, "bos", "eos"]):
        stated, used = reading.stated_role_ids.get(role), reading.role_id(role)
        is_acted_on = role in ("eos", "eot", "eom") or (role == "bos" and used in reading.automatic_ids.before)
        instead = "none" if used is None else f"{quoted(texts[used])} ({used})"
        harm = f"llama.cpp takes {instead} instead"
        if stated is not None and stated != used:
            evidence = f"the {role} id is {stated}, but there are {len(texts)} tokens"
            yield Problem(file.name, evidence, harm, MEND, None if is_acted_on else "warning")
        elif is_acted_on and used is not None and used in reading.vocabulary.fillers:
            evidence = f"the {role} id {used} is an unused row, with no token"
            yield Problem(file.name, evidence, "The model was not trained with it", MEND)
        elif is_acted_on and stated is None and used is not None and used not in reading.table:
            yield Problem(file.name, f"the file states no {role} id", f"{harm}, which is an ordinary token", MEND)


RULE = Rule("a role's id is out of range, unused, or left to a wrong default", "error", find, concerns={Kind.GGUF})
