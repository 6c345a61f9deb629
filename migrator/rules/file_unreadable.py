"""Loaders parse these files as plain UTF-8 JSON."""

from collections.abc import Iterator
from contextlib import suppress

from migrator.compare.proof import Allow, Aspect
from migrator.errors import FileError
from migrator.formats import jsontext, names, spelling
from migrator.formats.file_kinds import is_utf16_lines
from migrator.formats.folder import File, FileChanges, Folder
from migrator.formats.library_lines import is_one_line
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.rule import Fix, Problem, Rule, evidence_of

_JSON = (
    names.CONFIG,
    names.MAP,
    names.ADDED,
    names.MODEL_CONFIG,
    names.GENERATION_CONFIG,
    names.PROCESSOR_TEMPLATE,
    names.ADAPTER_CONFIG,
)
_PARSERS = {
    names.CONFIG: (spelling.declarations_of, spelling.decoder_of),
    names.MAP: (spelling.declarations_of,),
    names.ADDED: (spelling.added_ids_of,),
}
# Loaders misread a mark or a line end in these without failing, so mending it may change this much.
_FILES_OF_LINES: dict[str, tuple[Aspect, ...]] = {
    names.VOCAB_TXT: ("vocabulary", "id", "role", "automatic ids", "matching", "flags"),
    names.MERGES: ("merges",),
}


def _badly_encoded(folder: Folder) -> list[File]:
    texts = (*_JSON, names.TOKENIZER, names.VOCAB_JSON, names.VOCAB_TXT, names.MERGES, names.TEKKEN)
    templates = [name for name in folder.files if name.endswith(".jinja")]
    found = [folder[name] for name in (*texts, *templates) if name in folder and not folder[name].is_plain_utf8]
    # tiktoken passes over a byte-order mark.
    ranks = folder.files.get(names.SENTENCEPIECE)
    return [*found, ranks] if ranks and is_utf16_lines(ranks) else found


def _read_as_one_line(folder: Folder) -> list[File]:
    """Beside a tokenizer.json only Python reads these files, and it takes any line end."""
    files = [folder[name] for name in _FILES_OF_LINES if name in folder and names.TOKENIZER not in folder]
    with suppress(FileError):  # vocabulary-missing reports it
        return list(filter(is_one_line, files))
    return []


def find(checked: CheckedFolder) -> Iterator[Problem]:
    folder, broken = checked.folder, set()
    for name in filter(folder.__contains__, _JSON):
        try:
            folder.json(name)
            for parser in _PARSERS.get(name, ()):
                folder[name].parsed(parser)
        except FileError as error:
            broken.add(name)
            harm = "Whatever reads this file fails"
            yield Problem(name, evidence_of(error), harm, error.hint or "Correct it", fixable=False)
    for file in _badly_encoded(folder):
        harm = "transformers reads it as plain UTF-8, and fails or takes the mark for text"
        yield Problem(file.name, "the file has a byte-order mark or is UTF-16", harm, "Save it as UTF-8 without a mark")
    for file in _read_as_one_line(folder):
        harm = "transformers 5 reads the whole file as one line, and fails or gives other ids"
        yield Problem(file.name, "the lines end in carriage returns alone", harm, "Save it with LF line ends")
    if not broken:
        for key, value in folder.json(names.GENERATION_CONFIG).items():
            if key.endswith("_token_id") and any(
                isinstance(i, str) for i in (value if isinstance(value, list) else [value])
            ):
                evidence, harm = f"`{key}` holds text, not a number", "`generate` raises on it"
                yield Problem(names.GENERATION_CONFIG, evidence, harm, "Write the id without quotes", fixable=False)


def fix(checked: CheckedFolder) -> Fix:
    saved: FileChanges = {file.name: file.utf8 for file in _badly_encoded(checked.folder)}
    saved |= {
        file.name: jsontext.with_plain_line_ends(file.text).encode() for file in _read_as_one_line(checked.folder)
    }
    allowed = [Allow(aspects) for name, aspects in _FILES_OF_LINES.items() if name in saved]
    if any(name.endswith(".jinja") for name in saved):
        allowed.append(Allow(["template"]))
    return Fix(checked.folder.with_changes(saved), allowed)


RULE = Rule("a JSON file is broken, or loaders misread a file's encoding or line ends", "error", find, fix, order=10)
