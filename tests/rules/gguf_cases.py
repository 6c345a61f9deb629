"""Cases for the rules about GGUF."""

from pathlib import Path

import gguf

from tests import folders as f
from tests.rules.cases import Case


def piece_type(folder, token_id):
    return list(gguf.vocab.SentencePieceVocab(Path(folder)).all_tokens())[token_id][2].name


MARKED = {f.DECODER: f.decoder(3, "<m>"), f.LIST: ["<m>"]}

CASES = [
    Case(
        "gguf-token-type",
        f.llama(MARKED, user_defined_symbols=("<m>",)),
        f.llama(MARKED, control_symbols=("<m>",)),
        "`<m>` must be of type control",
        lambda _, folder: piece_type(folder, 3) != "CONTROL",
        fixed=True,
    ),
    Case(
        "gguf-token-type",
        f.llama(MARKED, control_symbols=("<old>",)),
        f.llama(control_symbols=("<old>",)),
        "is called `<m>`",
        fixed=True,
    ),
]
