"""transformers appends a role's token if no file has it. Other consumers have no id for it, nor has the model."""

from collections.abc import Iterator

from migrator.formats import names, spelling
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.rule import Problem, Rule
from migrator.wording import quoted


def find(checked: CheckedFolder) -> Iterator[Problem]:
    folder, reading = checked.folder, checked.reading
    # Beside a decoder, transformers no longer reads added_tokens.json, but it may well arrive at the same id.
    stated = checked.pinned | {text for text, i in folder.json(names.ADDED).items() if reading.id_of(text) == i}
    declared = {key: (name, value) for name in checked.declaring_files for key, value in folder.json(name).items()}
    for name in checked.declaring_files:
        for key, value in folder.json(name).items():
            if key.endswith("_token") and spelling.text_of(value) == "":
                if spelling.text_of(declared[key][1]):
                    harm = f"{names.MAP} names it, but tools that read only the config have no token"
                    yield Problem(name, f"`{key}` is empty", harm, "Run `tokmig migrate`", "warning")
                else:
                    harm = "The role has no token, so its id is wrong or None"
                    yield Problem(name, f"`{key}` is empty", harm, "Name the token")
    for key, (name, value) in declared.items():
        text = spelling.text_of(value) if key.endswith("_token") else None
        if text and checked.knows_class and text not in stated and reading.vocabulary.id_of(text) is None:
            harm = "transformers invents an id for it, and gguf and transformers.js have none"
            evidence = f"`{key}` is {quoted(text)}, which has no id in any file"
            yield Problem(name, evidence, harm, "Name an existing token, or add it with `tokmig generate`")
    unknown = reading.roles.get("unk")
    if unknown and unknown in stated and not checked.tokenizer_json and not reading.has_its_unknown_token:
        harm = "WordPiece raises on the first word that it does not know"
        yield Problem(
            names.VOCAB_TXT, f"the unk token {quoted(unknown)} is not in the vocabulary", harm, "Add it there"
        )


RULE = Rule("a role is empty, or names a token with no id in any file", "error", find, order=38)
