"""The built-in chat templates."""

import json
import re

import pytest

from migrator import resources
from migrator.templating import samples
from migrator.templating.chat import try_template
from migrator.templating.rendering import Failure
from migrator.templating.sandbox import render_chats
from tests.oracle.loaders import require
from tests.templating.rendering_oracle import ROLES, as_outcomes, really_rendered

SOURCES = {name: path.read_text("utf-8") for name, path in resources.chat_templates().items()}
QUESTION, REPLY = {"role": "user", "content": " Q\n"}, {"role": "assistant", "content": " A "}
PLAIN = {
    "chatml": "<|im_start|>user\n Q\n<|im_end|>\n<|im_start|>assistant\n A <|im_end|>\n<|im_start|>assistant\n",
    "gemma": "<s><start_of_turn>user\nQ<end_of_turn>\n<start_of_turn>model\nA<end_of_turn>\n<start_of_turn>model\n",
    "llama3": "<s><|start_header_id|>user<|end_header_id|>\n\nQ<|eot_id|><|start_header_id|>assistant<|end_header_id|>"
    "\n\nA<|eot_id|><|start_header_id|>assistant<|end_header_id|>\n\n",
    "mistral": "<s>[INST]  Q\n [/INST] A </s>",
}
CALL = '{"name": "get_weather", "arguments": {"city": "Oslo, Norway"}'
CALL_AND_RESULT = {
    "chatml": f"<|im_start|>assistant\n<tool_call>\n{CALL}}}\n</tool_call><|im_end|>\n"
    "<|im_start|>user\n<tool_response>\nDry and sunny\n</tool_response><|im_end|>\n",
    "llama3": f"\n\n{CALL.replace('arguments', 'parameters')}}}<|eot_id|>"
    "<|start_header_id|>ipython<|end_header_id|>\n\nDry and sunny<|eot_id|>",
    "mistral": f'[/INST][TOOL_CALLS] [{CALL}, "id": "call00001"}}]</s>'
    '[TOOL_RESULTS] {"content": "Dry and sunny", "call_id": "call00001"}[/TOOL_RESULTS]',
}
WITH_TOOLS = {"tools", "tool call", "tool result", "two tool calls", "arguments as JSON text"}
REFUSED = {"chatml": set(), "gemma": {"system", *WITH_TOOLS}, "llama3": {"two tool calls"}, "mistral": {"system"}}
END = {"chatml": "<|im_end|>", "gemma": "<end_of_turn>", "llama3": "<|eot_id|>", "mistral": "</s>"}


def tried(name):
    return try_template(SOURCES[name], ROLES, name)


def rendered(name, *messages, **options):
    variables = {"messages": messages, "bos_token": "<s>", "eos_token": "</s>", "add_generation_prompt": True}
    return render_chats(SOURCES[name], [variables | options])[0].text


@pytest.mark.parametrize("name", SOURCES)
def test_plain_turns_and_their_list_form(name):
    parts = QUESTION | {"content": [{"type": "text", "text": " Q"}, {"type": "text", "text": "\n"}]}
    assert rendered(name, QUESTION, REPLY) == rendered(name, parts, REPLY | {"tool_calls": None}) == PLAIN[name]


@pytest.mark.parametrize("name", SOURCES)
def test_what_the_family_cannot_express_is_refused(name):
    failures = {sample: one.kind for sample, one in tried(name).outcomes.items() if isinstance(one, Failure)}
    assert failures == dict.fromkeys({*REFUSED[name], *samples.WITH_MEDIA, "documents"}, "refusal")


@pytest.mark.parametrize("name", CALL_AND_RESULT)
def test_tools_calls_and_results_are_in_the_familys_format(name):
    texts, with_result = tried(name).texts, tried(name).conversations["tool result"]
    assert json.dumps(with_result["tools"][0]) in texts["tools"]
    assert CALL_AND_RESULT[name] in texts["tool result"] and CALL_AND_RESULT[name] in texts["arguments as JSON text"]
    question, call, result, _ = with_result["messages"]
    with_data = rendered(name, question, call | {"content": None}, result | {"content": {"wet": False}})
    assert '{"wet": false}' in with_data and "None" not in with_data


@pytest.mark.parametrize("name", ["chatml", "llama3"])
def test_tools_share_the_system_turn(name):
    text = rendered(name, {"role": "system", "content": "Be brief"}, QUESTION, tools=[{"name": "f"}])
    assert (text.count("system"), text.count("Be brief")) == (1, 1) and text.index("Be brief") < text.index('"f"')


def test_chatml_puts_results_in_a_row_in_one_turn():
    results = [{"role": "tool", "content": text} for text in "12"]
    assert rendered("chatml", *results, add_generation_prompt=False) == (
        "<|im_start|>user\n<tool_response>\n1\n</tool_response>\n<tool_response>\n2\n</tool_response><|im_end|>\n"
    )


@pytest.mark.parametrize("name", SOURCES)
def test_a_server_that_deletes_the_generation_tags_gets_the_same_prompts(name):
    without = re.sub("{% (end)?generation %}", "", SOURCES[name])
    assert "generation %}" not in without.replace("add_generation", "")
    assert try_template(without, ROLES, name).texts == tried(name).texts


@pytest.mark.parametrize("version", ["4.44", "4.57", "5.0", "5.27"])
def test_real_transformers_renders_and_masks_them_alike(version):
    require(version)
    real = really_rendered({name: (source, tried(name).conversations) for name, source in SOURCES.items()}, version)
    assert real == {name: as_outcomes(source, tried(name)) for name, source in SOURCES.items()}
    assert {name: real[name]["second turn"]["masked"] for name in real} == {
        name: samples.REPLY + end for name, end in END.items()
    }
