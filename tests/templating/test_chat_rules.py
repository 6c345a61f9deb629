"""What the chat rules must and must not conclude, beyond each rule's own case."""

import pytest

from migrator import check, verify
from tests import folders as f
from tests.rules.cases import TEMPLATE, chat, model
from tests.rules.chat_cases import CALLS, REASONS, THREE, ZEPHYR, applied, per_turn, templated


def found(folder, rule):
    (result,) = check(folder, select=[rule])
    assert not result.failed, result.message
    return [(finding.severity, finding.fix) for finding in result.findings]


def stops_after_fix(folder):
    check(folder, fix=True)
    return f.load(folder / "generation_config.json")["eos_token_id"]


IN_LISTS = per_turn("<|s|>{% for part in m.content %}{{ part.text }}{% endfor %}<|e|>")
IF_TOOLS = "{% if tools is not none %}{{ tools | tojson }}{% endif %}" + TEMPLATE
ALWAYS_PROMPTS = per_turn("<|s|>{{ m.role }}{{ m.content }}<|e|>") + "<|s|>assistant"
INNER_MARKER = per_turn("<|s|>{{ m.content }}{% if m.role == 'assistant' %}<|x|>{% endif %}<|e|>")


@pytest.mark.parametrize("template", [IN_LISTS, IF_TOOLS, ALWAYS_PROMPTS, INNER_MARKER, REASONS])
def test_the_fix_adds_the_end_of_turn_and_nothing_else(template, make):
    assert stops_after_fix(make(templated(template, THREE, [259]))) == [259, 261]
    assert stops_after_fix(make(templated(template, THREE, [261]))) == [261]


def test_the_end_of_a_call_is_found_in_a_named_template(make):
    named = [{"name": "default", "template": TEMPLATE}, {"name": "tool_use", "template": CALLS}]
    assert stops_after_fix(make(templated(named, THREE, [261]))) == [261, 262]


@pytest.mark.parametrize(
    "body",
    [
        "<|s|>{% if m.thinking %}{{ m.thinking }}<|e|>{% endif %}{{ m.content }}<|e|>",
        "<|s|>{% if m.role == 'assistant' %}<|e|>{% endif %}{{ m.content }}"
        "{% if m.role == 'assistant' %}<|e|>{% endif %}",
    ],
)
def test_an_end_of_turn_that_also_comes_before_the_answer_is_not_made_a_stop_id(body, make):
    folder = make(templated(per_turn(body), stops=[259], eos_token="<|e|>"))
    assert found(folder, "stop-token-mismatch") == [("warning", "no")]
    assert stops_after_fix(folder) == [259]


def test_a_marker_between_two_calls_is_not_made_a_stop_id(make):
    body = "<|s|>{{ m.content }}{% for call in m.tool_calls %}{{ call | tojson }}<|x|>{% else %}<|e|>{% endfor %}"
    assert stops_after_fix(make(templated(per_turn(body), THREE, [261]))) == [261]


def test_a_model_that_ends_text_with_sep_needs_no_eos_among_its_stop_ids(make):
    assert found(make(f.bert({"eos_token": "[MASK]"}, model(eos_token_id=5))), "stop-token-mismatch") == []
    assert found(make(f.bert({"eos_token": "[MASK]"}, model(eos_token_id=9))), "stop-token-mismatch") != []


def test_a_classifier_need_not_stop(make):
    files = {"config.json": {"architectures": ["LlamaForSequenceClassification"], "eos_token_id": 259}}
    assert found(make(chat(files=files)), "stop-token-mismatch") == []


def test_plain_text_speakers_are_an_error_where_nothing_ends_the_reply(make):
    folder = make(templated(ZEPHYR.replace("{{ eos_token }}", "<|end|>")))
    assert found(folder, "template-token-unknown") == [("error", "no")]


def test_a_numbered_image_placeholder_is_not_an_unknown_marker(make):
    body = "{% for part in m.content if part.type == 'image' %}<|image_{{ loop.index }}|>{% endfor %}"
    assert found(make(templated(per_turn(body) + TEMPLATE)), "template-token-unknown") == []


@pytest.mark.parametrize(
    ("template", "severity"),
    [
        ("chatml", "error"),
        ("{{ messages | no_such_filter }}", "error"),
        (TEMPLATE + "{% if add_generation_prompt %}{{ missing() }}{% endif %}", "error"),
        ([{"name": "default", "template": TEMPLATE}, {"name": "rag", "template": "{% if %}"}], "error"),
        ("{{ raise_exception('Give a language code') }}", "warning"),
        (per_turn("{{ m['value'] }}"), "warning"),
        (TEMPLATE + "{% if tools %}{{ 'a' + tools }}{% endif %}", "warning"),
    ],
)
def test_broken_templates(template, severity, make):
    assert found(make(templated(template)), "template-broken") == [(severity, "no")]


def test_a_broken_copy_is_found_behind_a_sound_one(make):
    (result,) = check(
        make(chat({"chat_template": "{% if"}, {"chat_template.jinja": TEMPLATE})), select=["template-broken"]
    )
    assert [finding.file for finding in result.findings] == [f.CONFIG]


def test_copies_that_print_alike_are_no_warning(make):
    reworded = "{# newer #}" + TEMPLATE
    assert found(make(chat(files={"chat_template.jinja": reworded})), "template-location") == [("advice", "no")]
    for_images = {"chat_template.json": {"chat_template": reworded}}
    assert found(make(chat(files=for_images)), "template-location") == []


def test_tgi_is_not_said_to_miss_a_processors_template(make):
    files = {"chat_template.json": {"chat_template": TEMPLATE}, "chat_template.jinja": TEMPLATE}
    (finding,) = check(make(f.generic(files=files)), select=["template-location"])[0].findings
    assert "TGI" not in finding.message


def test_a_byte_order_mark_in_a_template_file_is_a_difference_until_it_is_fixed(make):
    clean, marked = (make(chat(files={"chat_template.jinja": mark + TEMPLATE})) for mark in ("", "\ufeff"))
    assert verify(clean, marked).status == "different"
    check(marked, fix=True, select=["file-unreadable"])
    assert f.snapshot(marked) == f.snapshot(clean)


def test_a_template_for_other_input_than_chat_is_not_broken(make):
    needs_image = "{{ messages[0].content[1].text.strip() }}"
    assert found(make(templated(needs_image)), "template-broken") == []
    pair = {"chat_template": "{{ messages[0].content }}<|e|>{{ messages[1].content }}"}
    reranker = {"config.json": {"architectures": ["LlamaForSequenceClassification"]}}
    assert found(make(chat(pair, reranker)), "template-broken") == []
    assert found(make(chat(pair)), "template-broken") == [("error", "no")]


def test_tools_are_none_unless_given(make):
    folder = make(templated("{% if tools is defined %}{{ tools | length }}{% endif %}" + TEMPLATE))
    assert found(folder, "template-broken") == [("error", "no")] and applied(folder) is None


def test_a_normalized_marker_that_still_matches_is_no_warning(make, real):
    folder = make(chat(tokens=["<|s|>", f.entry("<|e|>", normalized=True)], normalizer={"type": "Lowercase"}))
    assert found(folder, "token-flags") == [] and 261 in real.encode("4.57", folder, "A<|e|>")


def test_a_marker_that_is_only_in_the_vocabulary_counts_if_it_is_encoded_whole(make, real):
    whole = {f.TOKENIZER: f.unigram(["<unk>", "▁", "a", "<|s|>", "<|e|>"])}
    split = {f.TOKENIZER: f.byte_bpe(special=["<|s|>", "<|e|>"])[f.TOKENIZER]}
    for files, marker_id, findings in ((whole, 4, []), (split, 260, [("error", "no")])):
        folder = make(f.generic({"chat_template": TEMPLATE}, files=files))
        assert found(folder, "template-token-unknown") == findings
        assert (marker_id in real.encode("4.57", folder, "<|e|>")) == (not findings)
