import copy
import sys

import pytest

from migrator import TokmigError, generate, migrate, rename, verify
from migrator.readers.transformers.environments import python_for
from tests import folders as f
from tests.oracle.consumers import in_transformers

BASE = f.generic(
    {"eos_token": "<a>", f.LIST: ["<b>", "<|reserved_0|>"], "chat_template": "x"},
    added=["<a>", "<b>", "<|reserved_0|>"],
)


def edited(name, *path_and_value):
    files = copy.deepcopy(BASE)
    *path, key, value = path_and_value
    node = files[name]
    for step in path:
        node = node[step]
    node[key] = value
    return files


@pytest.mark.parametrize(
    ("files", "told"),
    [
        (edited(f.CONFIG, "eos_token", "<b>"), "eos: `<a>` (260) became `<b>` (261)"),
        (edited(f.CONFIG, f.LIST, ["<b>"]), "`<|reserved_0|>`: listed as special became not listed"),
        (edited(f.CONFIG, f.LIST, ["<|reserved_0|>", "<b>"]), "order of the special list"),
        (edited(f.CONFIG, "padding_side", "left"), "padding_side: right became left"),
        (edited(f.CONFIG, "chat_template", "y"), "chat_template: x became y"),
        (BASE | {"chat_template.jinja": "y"}, "chat_template: x became y (in 4.57, 4.57-slow, 5.0 and 5.27)"),
        (edited(f.TOKENIZER, "added_tokens", 1, "lstrip", True), "`<b>`: lstrip=False became lstrip=True"),
        (edited(f.TOKENIZER, "model", "vocab", "!", 9999), "`!`: id 0 became id 9999"),
        (edited(f.TOKENIZER, "model", "merges", ["Ġ b", "Ġ a", "h e"]), 'merge 1: ["Ġ", "a"] became ["Ġ", "b"]'),
        (edited(f.TOKENIZER, "normalizer", {"type": "NFC"}), "normalizer: none became NFC()"),
        (edited(f.TOKENIZER, "decoder", None), "decoder: ByteLevel() became none"),
        (
            edited(f.TOKENIZER, "post_processor", f.template_processor([], ["<a>"], {"<a>": 260})),
            "TEXT became TEXT 260",
        ),
        (edited(f.CONFIG, "tokenizer_class", "TokenizersBackend"), "transformers 4.57: cannot load the second"),
    ],
)
def test_a_difference_is_told_in_a_users_words(files, told, make):
    result = verify(make(BASE), make(files))
    assert result.status == "different" and any(told in line for line in result.differences), result.differences


def test_spelling_is_ignored(make):
    other = edited(f.CONFIG, "eos_token", f.typed("<a>"))
    other[f.CONFIG] |= {"name_or_path": "elsewhere", "padding_side": "right", f.EXTRA: {}}
    other[f.TOKENIZER]["pre_tokenizer"] = {
        "type": "Sequence",
        "pretokenizers": [f.BYTE_LEVEL | {"trim_offsets": False}],
    }
    assert verify(make(BASE), make(other)).differences == []


def test_merges_as_pairs_differ_only_in_who_can_load_them(make):
    pairs = make(edited(f.TOKENIZER, "model", "merges", [["Ġ", "a"], ["Ġ", "b"], ["h", "e"]]))
    assert verify(pairs, make(BASE)).status == "equivalent"


def test_a_save_by_transformers_is_equivalent_where_it_loads(make):
    folder, saved = make(f.without(f.bert({"do_lower_case": True}), f.TOKENIZER)), make({"x": ""})
    load = "import sys, transformers; transformers.AutoTokenizer.from_pretrained(sys.argv[1])"
    script = f"{load}.save_pretrained(sys.argv[2]); print(0)"
    in_transformers(script, folder, saved)
    assert [line for line in verify(folder, saved).differences if "clean_up" not in line] == []


def test_a_piece_score_counts(make):
    pieces = ["<unk>", "a", "b"]
    changed = f.unigram(pieces)
    changed["model"]["vocab"][2][1] = -3.0
    result = verify(
        make(f.generic(files={f.TOKENIZER: f.unigram(pieces)})), make(f.generic(files={f.TOKENIZER: changed}))
    )
    assert result.differences == ["score of 'b': -1.0 became -3.0"]


def test_real_loaders_are_asked_by_release_or_by_path(make):
    old, new = make(BASE), make(BASE)
    migrate(new)
    assert verify(old, new, loaders=["4.57"]).notes == ["real transformers 4.57 agrees"]
    result = verify(old, make(edited(f.CONFIG, "eos_token", "<b>")), loaders=[python_for("5.27")])
    assert any(line.startswith("eos: <a> became <b> (in transformers in /") for line in result.differences)
    with pytest.raises(TokmigError, match="No module named 'transformers'"):
        verify(old, new, loaders=[sys.executable])


def test_compatible_allows_named_slots_and_appended_tokens(make, preset):
    old = make(BASE)
    new = generate(preset("rename: {'<|reserved_0|>': '<tool>'}\ntokens: ['<c>']"), base=old).path
    assert (verify(old, new, compatible=True).status, verify(old, new).status) == ("compatible", "different")
    assert verify(new, old, compatible=True).differences == [
        "id 262: `<tool>` became `<|reserved_0|>`",
        "id 263: `<c>` became nothing",
    ]
    rename(new, "<b>", "<z>")
    assert verify(old, new, compatible=True).differences == ["id 261: `<b>` became `<z>`"]


@pytest.mark.parametrize("loader", ["4.57-slow", "5.27"])
def test_with_compatible_a_real_loader_is_asked_about_every_id(loader, make):
    files = f.without(f.bert(), f.TOKENIZER)
    for name, change in {"named": ("[unused0]", "<tool>"), "swapped": ("\na\nb\n", "\nb\na\n")}.items():
        make(files, f"before/{name}")
        make(files | {"vocab.txt": files["vocab.txt"].replace(*change)}, f"after/{name}")
    result = verify("before", "after", compatible=True, loaders=[loader])
    label = f"real transformers {loader}"
    assert [line for line in result.differences if label in line] == [
        f"swapped: id 7: `a` became `b` (in {label})",
        f"swapped: id 8: `b` became `a` (in {label})",
    ]
    assert f"named: {label} agrees" in result.notes
