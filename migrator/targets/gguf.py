"""A mended copy of the GGUF file given with --onto; or else the gguf-new-metadata arguments for the role ids"""

import json
from collections.abc import Iterator
from functools import partial

from migrator.compare.gguf_contents import Contents
from migrator.edits.gguf.mend import mended, source_contents
from migrator.errors import TokmigError
from migrator.formats import jsontext
from migrator.formats.gguf import keys
from migrator.formats.gguf.folder import GgufFolder
from migrator.formats.large_file import Span, StreamedFile
from migrator.locations.locate import locate_one
from migrator.locations.location import GgufLocation
from migrator.preset.source import Source
from migrator.targets import Output, require_ids
from migrator.templating.built_in import rendered
from migrator.wording import some, some_tokens


def build(source: Source) -> Output:
    require_ids(source, "gguf")
    output = _script(source) if source.onto is None else _copy(source, _open(source, source.onto))
    tokens = source.tokens
    if flagged := [text for text, t in tokens.tokens.items() if t.lstrip or t.rstrip or t.single_word]:
        output.notes.append(f"GGUF cannot carry the flags of {some_tokens(flagged)}")
    carried = {*keys.ROLE_KEYS, *keys.ROLE_ALIASES}
    if tokens.roles.get("bos") in (None, tokens.roles.get("cls")):
        carried.add("cls")  # as bos
    if lost := [role for role in tokens.roles if role not in carried]:
        output.notes.append(f"GGUF has no key for {some(lost)}")
    return output


def _open(source: Source, path: str) -> GgufFolder:
    location = locate_one(path)
    if location.error:
        raise location.error
    if not isinstance(location, GgufLocation):
        raise TokmigError("`--onto` takes a GGUF file, and this is none", path, "For a folder, use `--base`")
    base = source.gguf_base
    file = base.folder if base and base.folder.place == location.place else location.open_any()
    if file.missing_parts:
        raise TokmigError(f"this model is split, and lacks {some(file.missing_parts)}", file.place, "Get every part")
    return file


def _copy(source: Source, file: GgufFolder) -> Output:
    start, notes = mended(source, file)
    output = Output({}, notes)
    for name, header in file.headers.items():
        new, kept_from = (start, header.data_start) if start and name == file.name else (b"", 0)
        length = max(0, header.file_size - kept_from)
        output.streamed[name] = StreamedFile(len(new) + length, partial(_parts, new, file, name, kept_from, length))
    return output


def _parts(start: bytes, file: GgufFolder, name: str, kept_from: int, length: int) -> Iterator[bytes | Span]:
    yield start
    yield Span(file.others[name].path(), kept_from, length)


def _script(source: Source) -> Output:
    contents = source_contents(source)
    notes = ["the script sets no token's text or type, nor automatic bos and eos; `--onto FILE.gguf` sets those too"]
    roles = dict(contents.role_ids)
    stops = [token_id for token_id in contents.stop_ids if token_id not in map(roles.get, ("eos", "eot", "eom"))]
    free = [role for role in ("eot", "eom") if role not in roles]
    roles |= zip(free, stops, strict=False)
    if len(stops) > len(free):
        notes.append(f"the script has no key to stop at {some_tokens(contents.texts[i] for i in stops[len(free) :])}")

    options, new_names = [], dict.fromkeys(source.renames.values())
    for role, token_id in roles.items():
        # By text, so that a GGUF with other ids is not silently mislabelled, unless that may have the old name.
        text = contents.texts[token_id]
        by_text = text.isprintable() and not text.startswith("-") and text not in new_names
        name = keys.ROLE_NAMES[role]
        options.append(["--special-token", name, text] if by_text else ["--special-token-by-id", name, str(token_id)])
    if source.renames:
        notes.append(f"a GGUF made from the base keeps the old name of {some_tokens(new_names)}")
    options += _template_options(source, contents, notes)

    document = {
        "metadata": {keys.ROLE_KEYS[role]: token_id for role, token_id in roles.items()},
        "tokens": [{"id": i, "text": t.content, "type": contents.types[i][0]} for i, t in contents.added.items()],
        "arguments": [argument for option in options for argument in option],
    }
    script = rendered("gguf.sh", options=options)
    return Output({"gguf_metadata.json": jsontext.dump(document), "gguf_new_metadata.sh": script}, notes)


def _template_options(source: Source, contents: Contents, notes: list[str]) -> list[list[str]]:
    written = "".join(contents.templates.values())
    if renamed := [new for old, new in source.renames.items() if old in written or new in written]:
        notes.append(f"the script leaves out the chat template, which depends on the name of {some_tokens(renamed)}")
        return []
    named = [{"name": name, "template": text} for name, text in contents.templates.items()]
    return [["--chat-template", json.dumps(named)]] if named else []
