"""The limits on trained vocabularies, named templates and the preset keys that go with them."""

import base64

import pytest

from migrator import check, generate, limits, show
from migrator.errors import LimitError
from tests import folders as f

LONG = "x" * (limits.TOKEN_CHARACTERS + 1)
NAMES = ["default", *(f"t{number}" for number in range(limits.CHAT_TEMPLATES))]


def ranks(*tokens):
    lines = (f"{base64.b64encode(token.encode()).decode()} {rank}\n" for rank, token in enumerate(tokens))
    return {"a.tiktoken": "".join(lines)}


def tekken(*tokens):
    vocab = [{"token_bytes": base64.b64encode(token.encode()).decode()} for token in tokens]
    return {"tekken.json": {"config": {"pattern": "."}, "vocab": vocab}}


def pieces(*tokens):
    model = f.ModelProto.FromString(f.piece_model())
    for token in tokens:
        model.pieces.add(piece=token)
    return {"tokenizer.model": model.SerializeToString()}


@pytest.mark.parametrize("files", [ranks, tekken, pieces])
@pytest.mark.parametrize(
    ("limit", "words"),
    [("TOKEN_CHARACTERS", "a token is longer"), ("ALL_TOKEN_CHARACTERS", "tokens' text"), ("TRAINED_TOKENS", "2 tok")],
)
def test_a_trained_vocabulary(files, limit, words, make, monkeypatch):
    base = make(files("a", "b", "abc"))
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(LimitError, match=words):
        generate(base, targets=["unified"])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"split_pattern: {LONG}", "`split_pattern` is longer"),
        (f"tokens: [{{token: a, init: {LONG}}}]", "`init` is longer"),
        (f"tokens: [{{token: 'a<0..99999>', init: {LONG[1:]}}}]", "tokens' text"),
        ("chat_template:\n" + "".join(f"  {name}: chatml\n" for name in NAMES), "chat templates"),
    ],
    ids=["split_pattern", "init", "init in all", "chat_template"],
)
def test_a_preset(text, words, preset):
    with pytest.raises(LimitError, match=words):
        show(preset(text))


@pytest.mark.parametrize(
    "files",
    [
        f.generic({"chat_template": [{"name": name, "template": name} for name in NAMES]}),
        f.generic() | {f"additional_chat_templates/{name}.jinja": name for name in NAMES},
    ],
)
def test_the_named_templates_of_a_folder(files, make):
    assert check(make(files))[0].cause == "past a limit"
