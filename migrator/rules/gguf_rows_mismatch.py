"""llama.cpp takes the number of embedding rows from the token list, and refuses a tensor of any other shape."""

from collections.abc import Iterator

from migrator.formats.gguf import keys
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.gguf_checked import MEND, gguf_of
from migrator.rules.support.kinds import Kind
from migrator.rules.support.rule import Problem, Rule
from migrator.wording import some_tokens


def find(checked: CheckedFolder) -> Iterator[Problem]:
    file, reading = gguf_of(checked)
    rows, texts = file.embedding_rows, reading.vocabulary.texts
    if rows is None or rows == len(texts):
        return
    evidence, advice = f"there are {len(texts)} tokens, but `{keys.EMBEDDING}` has {rows} rows", MEND
    if past := [texts[i] for i in range(rows, len(texts)) if i not in reading.vocabulary.fillers]:
        evidence += f", so none for {some_tokens(past)}"
        advice = "Grow the embeddings and convert again, or `remove` that in a preset and run it `--onto` this file"
    yield Problem(file.name, evidence, "llama.cpp cannot load the model", advice)


RULE = Rule("there are more or fewer tokens than embedding rows", "error", find, concerns={Kind.GGUF})
