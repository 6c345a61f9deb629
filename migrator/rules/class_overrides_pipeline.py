"""In 5.x a model's own class takes only the vocabulary from tokenizer.json, and builds the rest itself."""

from collections.abc import Iterator

from migrator.edits import automatic_tokens, declaring
from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.readers.pipeline import Pipeline
from migrator.readers.transformers import classes
from migrator.readers.transformers.versions import (
    LOADERS,
)
from migrator.rules.checked_folder import CheckedFolder
from migrator.rules.rule import Problem, Rule
from migrator.wording import quoted


def find(checked: CheckedFolder) -> Iterator[Problem]:
    file = checked.tokenizer_json
    for loader in reversed(LOADERS):
        reading = checked.readings.working.get(loader)
        if file and reading and reading.cls.rebuilds and reading.pipeline:
            stated = Pipeline.stated_in(file)
            for (stage, ours), theirs in zip(
                stated.described().items(), reading.pipeline.described().values(), strict=True
            ):
                if stage != "decoder" and ours != theirs:
                    evidence = f"{reading.cls.name} replaces the {stage} {quoted(ours)} with {quoted(theirs)}"
                    harm = f"transformers {loader.name} can give other ids than {names.TOKENIZER} does"
                    # Normalised with a prefix, `<s>` becomes another text, which 5.x would not know as special.
                    is_safe = not stated.has_step("normalizer", "Prepend") or not any(
                        token.special and token.normalized for token in checked.reading.table.values()
                    )
                    first = "" if is_safe else ", once no special token is `normalized`"
                    advice = f"Name `{classes.GENERIC}` as the class{first}"
                    yield Problem(names.TOKENIZER, evidence, harm, advice, fixable=is_safe)
                    return


def fix(checked: CheckedFolder) -> Folder:
    """What the class supplied is written out, since the generic one supplies nothing."""
    tokenizer = CheckedFolder(checked.migrated())
    reading = tokenizer.reading
    kept = ("model_input_names", "padding_side", "clean_up_tokenization_spaces")
    config = tokenizer.config | {key: reading.settings[key] for key in kept} | {names.CLASS: classes.GENERIC}
    config = declaring.with_list(declaring.with_roles(config, reading.roles), reading.listed)
    folder = tokenizer.folder.with_json(names.CONFIG, config)
    if reading.cls.follows_add_flags:
        folder = automatic_tokens.with_post_processor(
            folder, reading.automatic_ids, {i: t.content for i, t in reading.table.items()}
        )
    return folder


RULE = Rule(
    "5.x would rebuild a pipeline that differs from tokenizer.json's",
    "warning",
    find,
    fix,
    asks=True,
    changes=("pipeline", "setting", "automatic ids", "flags", "matching", "vocabulary"),
    order=48,
)
