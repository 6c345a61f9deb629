"""A second release is written as a child of the first, and must keep the first's ids."""

import random
from pathlib import Path

import pytest

from migrator import TokmigError, extract, generate, verify
from migrator.model import Token
from migrator.preset.source import open_source
from tests import folders as f
from tests.oracle.loaders import NAMES

SLOTS = "first_id: 0\ntokens: [a, '<|reserved_<0..3>|>']\n"


@pytest.fixture
def child(preset):
    def expand(parent, text):
        preset(parent, "parent.yaml")
        return open_source(str(preset(f"extends: parent.yaml\n{text}")))

    return expand


@pytest.mark.parametrize(
    ("parent", "text", "order"),
    [
        ("roles: {pad: p, eos: e}", "tokens: [x]", "p e x"),
        ("roles: {pad: p, eos: e}", "roles: {pad: q}", "p e q"),
        ("roles: {pad: p, eos: e}", "tokens: [e, x]", "p e x"),
        ("fill: u{id}\ntokens: [{token: a, id: 2}, {token: b, id: 0}]", "tokens: [x]", "b u1 a x"),
        ("fill: u{id}\npad_to_multiple_of: 3\ntokens: [a]", "tokens: [x]", "a u1 u2 x u4 u5"),
        ("fill: u{id}\npad_to_multiple_of: 3\ntokens: [a]", "fill: v{id}\npad_to_multiple_of: 4", "a u1 u2 v3"),
    ],
)
def test_a_child_never_moves_its_parents_ids(parent, text, order, child):
    assert child(f"first_id: 0\n{parent}", text).tokens.ids == {name: i for i, name in enumerate(order.split())}


@pytest.mark.parametrize("seed", range(20))
def test_no_id_moves_along_a_random_chain(seed, preset, make):
    rng, earlier = random.Random(seed), {}
    first = {"base": str(make(f.generic())), "fill": "<gap{id}>"}
    for level in range(4):
        end = max(earlier.values(), default=259) + 1
        choices = {
            "tokens": [f"<a{level}>", {"token": f"<b{level}>", "id": end + rng.randint(1, 4)}],
            "roles": {role: f"<{role}{level}>" for role in rng.sample(["eos", "pad", "image"], 2)},
            "pad_to_multiple_of": rng.randint(1, 9),
        }
        keys = dict(rng.sample(list(choices.items()), 2)) | ({"extends": f"{level - 1}.yaml"} if level else first)
        ids = open_source(str(preset(keys, f"{level}.yaml"))).tokens.ids
        assert earlier.items() <= ids.items()
        earlier = ids


@pytest.mark.parametrize(
    ("parent", "text", "order", "listed"),
    [
        ("first_id: 0\ntokens: [{token: a, id: 2}]", "fill: u{id}", "u0 u1 a", "a"),
        ("first_id: 0\ntokens: [{token: a, id: 2}, {token: b, id: 0}]", "tokens: [x]", "b x a", "b x a"),
        (
            "first_id: 0\nfill: u{id}\ntokens: [{token: a, id: 3}]",
            "tokens: [{token: x, id: 1}, z]",
            "u0 x z a",
            "x z a",
        ),
        ("first_id: 0\nfill: u{id}\ntokens: [{token: a, id: 1}]", "rename: {u0: x}", "x a", "a"),
        ("first_id: 0\npad_to_multiple_of: 2", "fill: u{id}\ntokens: [x]", "x u1", "x"),
        ("first_id: 0\nroles: {eos: e}", "tokens: [e]", "e", "e"),
        ("first_id: 0\nrename: {x: z}", "tokens: [x]", "z", "z"),
        ("roles: {eos: e}", "tokens: [{token: x, id: 0}]", "x e", "x"),
    ],
)
def test_a_preset_of_version_0_1_opens_as_it_did(parent, text, order, listed, child):
    tokens = child(parent, text).tokens
    assert (tokens.ids, tokens.listed) == ({name: i for i, name in enumerate(order.split())}, tuple(listed.split()))


def test_a_child_that_renumbers_its_parent_is_told(child):
    assert "leave `first_id` out" in child(SLOTS, "first_id: 9").notes[0]


def test_free_takes_the_lowest_slots_with_fresh_flags(child):
    tokens = child(SLOTS, "roles: {pad: {token: p, id: free}}\ntokens: [{token: [a, x, z], id: free}, w]").tokens
    assert list(tokens.tokens) == ["a", "x", "z", "p", "<|reserved_3|>", "w"]
    assert tokens.listed == ("a", "x", "z", "<|reserved_3|>", "w")
    parent = "first_id: 0\ntokens: [{token: '<|reserved_0|>', lstrip: true, special: false}]"
    assert child(parent, "tokens: [{token: x, id: free}]").tokens.table == {0: Token("x")}


@pytest.mark.parametrize(
    "use",
    ["roles: {pad: '<|reserved_0|>'}", "stop: ['<|reserved_0|>']", "chat_template: '{{ a }}<|reserved_0|>'"],
)
def test_free_passes_over_a_slot_that_is_in_use(use, child):
    take = "tokens: [{token: x, id: free}]\n"
    assert child(SLOTS + use, take).tokens.ids["x"] == child(SLOTS, take + use).tokens.ids["x"] == 2


def test_free_takes_a_filler_of_any_name(child):
    parent = "first_id: 0\nfill: hole{id}\npad_to_multiple_of: 3\ntokens: [a]"
    assert list(child(parent, "tokens: [{token: x, id: free}]").tokens.tokens) == ["a", "x", "hole2"]


def test_free_takes_a_slot_in_the_vocabulary_unless_the_model_names_its_id(make, preset, real):
    base = make(f.bert(files={"config.json": {"vision_config": {"image_token_id": 1}}}))
    out = generate(preset("tokens: [{token: '[new]', id: free}]"), base=base).path
    assert {real.encode(name, out, "[new]")[1] for name in NAMES} == {2}
    assert verify(base, out, compatible=True).status == "compatible"


# {what happens: (the presets, each a child of the one before; some ids of the last release)}
SERIES = {
    "slots, renames and a removal": (
        [
            "roles: {pad: '<p>'}\ntokens: ['<|reserved_<0..2>|>', '<old>']\nstop: ['<old>']\n"
            "fill: hole{id}\npad_to_multiple_of: 4",
            "tokens: [{token: '<a>', id: free}]\nrename: {'<old>': '<new>', '<p>': '<pad>'}",
            "tokens: [{token: ['<b>', '<c>', '<d>'], id: free}, '<last>']",
            "remove: ['<last>']",
            "tokens: [{token: '<e>', id: free}]",
        ],
        {"<a>": 260, "<new>": 263, "<pad>": 264, "<d>": 265, "<e>": 266},
    ),
    "the round size shrinks": (
        [
            "tokens: ['<a>']\nfill: hole{id}\npad_to_multiple_of: 8",
            "tokens: ['<b>']\npad_to_multiple_of: 2",
            "tokens: ['<c>']",
        ],
        {"<b>": 264, "<c>": 266},
    ),
    "a token in use has a slot's kind of name": (
        [
            "tokens: ['<|reserved_<0..2>|>', {token: '<|control_1|>', id: free}]",
            "tokens: [{token: '<|control_2|>', id: free}]",
            "tokens: [{token: '<a>', id: free}]",
        ],
        {"<|control_1|>": 260, "<|control_2|>": 261, "<a>": 262},
    ),
    "a token becomes a slot again": (
        [
            "tokens: ['<|reserved_<0..2>|>', {token: '<a>', id: free}]",
            "rename: {'<a>': '<|reserved_9|>'}\ntokens: [{token: '<b>', id: free}]",
        ],
        {"<b>": 260},
    ),
    "a removed token's filler is a slot": (
        [
            "tokens: ['<|reserved_<0..2>|>', {token: '<a>', id: free}]",
            "remove: ['<a>']\nfill: hole{id}",
            "tokens: [{token: '<b>', id: free, listed: false}]",
        ],
        {"<b>": 260},
    ),
    "a rename is taken back": (
        ["tokens: ['<a>']", "rename: {'<a>': '<b>'}", "rename: {'<b>': '<a>'}", "tokens: ['<c>']"],
        {"<a>": 260, "<c>": 261},
    ),
    "an old name is used again": (
        [
            "roles: {pad: '<a>'}\ntokens: ['<z>']",
            "rename: {'<a>': '<b>'}",
            "tokens: ['<a>', '<last>']",
            "remove: ['<last>']",
            "tokens: ['<c>', '<last>']",
            "tokens: ['<d>']",
        ],
        {"<b>": 261, "<a>": 262, "<c>": 263, "<last>": 264, "<d>": 265},
    ),
}


@pytest.mark.parametrize("kind", SERIES)
def test_each_release_may_build_on_the_one_before(kind, make, preset):
    steps, ids = SERIES[kind]
    original = earlier = make(f.generic())
    for level, text in enumerate(steps):
        path = preset(f"extends: {level - 1}.yaml\n{text}" if level else text, f"{level}.yaml")
        earlier = generate(path, base=earlier).path
        assert verify(generate(path, base=original, out=f"direct{level}").path, earlier).differences == [], level
    assert ids.items() <= f.ids_in(f.load(f"{earlier}/{f.CONFIG}")).items()


def test_a_parents_token_with_a_slots_kind_of_name_is_not_lost(child, make):
    parent = f"base: {make(f.generic(added=['<|reserved_0|>']))}\ntokens: [{{token: '<|control_1|>', id: free}}]"
    assert child(parent, "tokens: ['<a>']").tokens.ids == {"<|control_1|>": 260, "<a>": 261}


def test_a_stop_token_may_be_renamed_back_and_then_removed(child, preset):
    preset("first_id: 0\ntokens: [x, a]\nstop: [a]", "0.yaml")
    preset("extends: 0.yaml\nrename: {a: b}", "1.yaml")
    tokens = child("extends: 1.yaml\nrename: {b: a}", "remove: [a]").tokens
    assert (tokens.ids, tokens.stop) == ({"x": 0}, ())


def test_parents_that_swap_two_names_are_applied_to_the_original_base(child, make, preset):
    preset(f"base: {make(f.generic(added=['<a>', '<b>']))}\nrename: {{'<a>': '<t>'}}", "0.yaml")
    preset("extends: 0.yaml\nrename: {'<b>': '<a>'}", "1.yaml")
    tokens = child("extends: 1.yaml\nrename: {'<t>': '<b>'}", "tokens: ['<c>']").tokens
    assert tokens.ids == {"<b>": 260, "<a>": 261, "<c>": 262}


def test_init_follows_its_token(child):
    source = child("tokens: [{token: [a, b], init: some words}]", "rename: {a: x}\nremove: [b]")
    assert source.initial_words == {"x": "some words"}


def test_remove_reaches_every_file_and_the_stop_ids(make, preset, real):
    files = {f.ADDED: {"<a>": 260, "<b>": 261}, "generation_config.json": {"eos_token_id": [259, 261]}}
    files["config.json"] = {"vocab_size": 262, "eos_token_id": [259, 261]}
    base = make(f.gpt2({f.LIST: ["<a>", "<b>"]}, ["<|endoftext|>", "<a>", "<b>"], files))
    out = Path(generate(preset("remove: ['<b>']"), base=base).path)
    assert [name for name, data in f.snapshot(out).items() if b"<b>" in data] == []
    assert [f.load(out / name)["eos_token_id"] for name in ("config.json", "generation_config.json")] == [259, 259]
    for name in NAMES:
        seen = real[name].observe(out, ["<a><b>"], vocabulary=False)
        assert (seen["encoding"]["<a><b>"], seen["length"]) == ([260, 27, 65, 29], 261)


def test_a_removed_id_goes_to_the_next_token_or_to_a_filler(child):
    source = child("first_id: 0\ntokens: [a, b, c]", "remove: [a, c]\nfill: u{id}\ntokens: [x]")
    assert source.tokens.ids == {"u0": 0, "b": 1, "x": 2} and "goes to `x`" in source.notes[0]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("remove: ['<a>']", "`<b>` would move from id 261"),
        ("remove: ['<a>']\ntokens: ['<x>']", "`<b>` would move from id 261"),
        ("remove: ['<c>']", "it is the pad token"),
        ("remove: ['<b>', '<c>']\nconfig: {pad_token: null}", "the chat template uses it"),
        ("remove: [he]", "part of the vocabulary"),
        ("remove: ['<d>']", "no token `<d>`"),
        ("remove: ['<c>']\nconfig: {pad_token: null}\ntokens: ['<c>']", "both removed and added"),
        ("tokens: [{token: x1, id: free}]", "no reserved slot is left for `x1`"),
        ("tokens: [{token: x, id: fre}]", "a whole number or `free`"),
        ("rename: {'<a>': {token: x, id: free}}", "keeps its id"),
        ("chat_template: {a/b: chatml}", "cannot name a template"),
    ],
)
def test_a_refusal_gives_its_line_and_cause(text, words, make, preset):
    base = make(f.generic({"pad_token": "<c>", "chat_template": "{{ a }}<b>"}, ["<a>", "<b>", "<c>"]))
    with pytest.raises(TokmigError, match=words) as caught:
        generate(preset(text), base=base)
    assert "preset.yaml:1:" in caught.value.place


def test_named_templates_merge_and_come_back_from_extract(child, preset, make):
    preset("{{ 'rag' }}", "rag.jinja")
    child("chat_template: chatml", "chat_template: {rag: rag.jinja, short: \"{{ 'short' }}\"}")
    out = generate("preset.yaml", base=make(f.generic())).path
    templates = {item["name"]: item["template"] for item in f.load(f"{out}/{f.CONFIG}")["chat_template"]}
    assert list(templates) == ["default", "rag", "short"] and templates["rag"] == "{{ 'rag' }}"
    assert "\n  rag: " in extract(out, out="again.yaml")
    assert verify(out, generate("again.yaml").path).differences == []


def test_named_templates_need_a_default_which_the_base_may_give(make, preset):
    path = preset("chat_template: {rag: \"{{ 'rag' }}\"}")
    with pytest.raises(TokmigError, match="no template is named `default`"):
        generate(path, base=make(f.generic()))
    out = generate(path, base=make(f.generic({"chat_template": "{{ 'old' }}"}))).path
    assert [item["name"] for item in f.load(f"{out}/{f.CONFIG}")["chat_template"]] == ["default", "rag"]
