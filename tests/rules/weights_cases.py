"""Cases for the rules about weights."""

from tests.oracle.consumers import with_torch
from tests.rules.cases import GENERATE, Case, chat, model

CASES = [
    Case(
        "id-past-embedding",
        chat(files=model(261)),
        chat(files=model(262)),
        "`<|e|>` has id 261",
        lambda _, folder: with_torch(GENERATE, folder, "<|e|>") == "IndexError",
    ),
]
