"""5.x and `tokenizers` go by the post-processor, gguf by the flags, and 4.x by one or the other, by class."""

from collections.abc import Iterator

from migrator.files import names
from migrator.files.folder import Folder
from migrator.loaders import classes
from migrator.loaders.frames import Frame, stated_frame
from migrator.loaders.releases import V4_57, V5_27
from migrator.release import framing
from migrator.rules.rule import Problem, Rule
from migrator.rules.subject import Subject


def _contradicted(subject: Subject) -> dict[str, bool]:
    """The flags that the post-processor contradicts, with what it does."""
    file, reading = subject.tokenizer_json, subject.reading
    family = classes.named(reading.cls.name, V5_27)
    # Classes such as BERT's always frame a text, whatever the flags say.
    if file is None or (family and family.frame and all(family.frame)):
        return {}
    found = {}
    for role, side in zip(("bos", "eos"), stated_frame(file) or Frame(), strict=True):
        flag, token_id = subject.config.get(f"add_{role}_token"), reading.role_id(role)
        if isinstance(flag, bool) and token_id is not None and flag != (token_id in side):
            found[role] = not flag
    return found


def find(subject: Subject) -> Iterator[Problem]:
    for role, adds in _contradicted(subject).items():
        evidence = (
            f"`add_{role}_token` is {str(not adds).lower()}, but the post-processor adds {'' if adds else 'no '}{role}"
        )
        harm = f"Whether a text gets {role} depends on the loader"
        yield Problem(names.CONFIG, evidence, harm, "Make them agree; the fix keeps what 4.57 does")


def fix(subject: Subject) -> Folder:
    reading = subject.readings.loaded.get(V4_57, subject.reading)
    if reading.cls.reframes:
        texts = {token_id: token.content for token_id, token in reading.table.items()}
        return framing.with_post_processor(subject.folder, reading.frame, texts)
    flags = {f"add_{role}_token": adds for role, adds in _contradicted(subject).items()}
    return subject.folder.with_json(names.CONFIG, subject.config | flags)


RULE = Rule(
    "`add_bos_token` or `add_eos_token` contradicts the post-processor",
    "warning",
    find,
    fix,
    asks=True,
    changes=("frame", "setting"),
)
