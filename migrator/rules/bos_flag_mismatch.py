"""5.x and `tokenizers` go by the post-processor, gguf by the flags, and 4.x by one or the other, by class."""

from collections.abc import Iterator

from migrator.edits import automatic_tokens
from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.readers.post_processor import AutomaticIds, stated_automatic_ids
from migrator.readers.transformers import classes
from migrator.readers.transformers.versions import NEWEST, REFERENCES
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.rule import Problem, Rule


def _contradicted(checked: CheckedFolder) -> dict[str, bool]:
    """The flags that the post-processor contradicts, with what it does."""
    file, reading = checked.tokenizer_json, checked.reading
    family = classes.named(reading.cls.name, NEWEST)
    # Classes such as BERT's always put tokens around a text, whatever the flags say.
    if file is None or (family and family.automatic_roles and all(family.automatic_roles)):
        return {}
    found = {}
    for role, side in zip(("bos", "eos"), stated_automatic_ids(file) or AutomaticIds(), strict=True):
        flag, token_id = checked.config.get(f"add_{role}_token"), reading.role_id(role)
        if isinstance(flag, bool) and token_id is not None and flag != (token_id in side):
            found[role] = not flag
    return found


def find(checked: CheckedFolder) -> Iterator[Problem]:
    for role, adds in _contradicted(checked).items():
        evidence = (
            f"`add_{role}_token` is {str(not adds).lower()}, but the post-processor adds {'' if adds else 'no '}{role}"
        )
        harm = f"A GGUF goes by the flag and `tokenizers` by the post-processor, so only one of them adds {role}"
        yield Problem(names.CONFIG, evidence, harm, "Make them agree; the fix keeps what 4.57 does")


def fix(checked: CheckedFolder) -> Folder:
    reading = checked.readings.loaded.get(REFERENCES[4], checked.reading)
    if reading.cls.follows_add_flags:
        texts = {token_id: token.content for token_id, token in reading.table.items()}
        return automatic_tokens.with_post_processor(checked.folder, reading.automatic_ids, texts)
    flags = {f"add_{role}_token": adds for role, adds in _contradicted(checked).items()}
    return checked.folder.with_json(names.CONFIG, checked.config | flags)


RULE = Rule(
    "`add_bos_token` or `add_eos_token` contradicts the post-processor",
    "warning",
    find,
    fix,
    asks=True,
    changes=("automatic ids", "setting"),
    order=46,
)
