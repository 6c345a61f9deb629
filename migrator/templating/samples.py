"""The sample conversations on which chat templates are tried, each as the arguments of `apply_chat_template`."""

import json
from collections.abc import Callable

from migrator.formats.jsontext import Json

# What is said. Each text is distinct, so that it can be found again in what a template prints.
QUESTION = "Is it raining in Oslo"
REPLY = "Not at the moment"
FOLLOW_UP = "And tomorrow"
INSTRUCTION = "Keep it brief"
THOUGHT = "The sky looked clear"
REMARK = "Let me look that up"
ARGUMENT = "Oslo, Norway"
SECOND_ARGUMENT = "Bergen, Norway"
RESULT = "Dry and sunny"

# The samples that every chat model meets, and those that only a multimodal one does.
ORDINARY = ("plain", "generation prompt", "second turn", "system")
WITH_MEDIA = ("image", "video and audio")


def conversations(say: Callable[[str], str] = str) -> dict[str, Json]:
    """The samples by name. `say` rewrites every free text in them."""

    def turn(role: str, text: str, **more: object) -> Json:
        return {"role": role, "content": say(text), **more}

    def call(call_id: str, arguments: object) -> Json:
        return {"type": "function", "id": call_id, "function": {"name": say("get_weather"), "arguments": arguments}}

    question, reply, follow_up = turn("user", QUESTION), turn("assistant", REPLY), turn("user", FOLLOW_UP)
    # Templates read reasoning under either name, and transformers fills in both.
    reasoned = reply | {"thinking": say(THOUGHT), "reasoning_content": say(THOUGHT)}

    city = say("city")
    parameters = {
        "type": "object",
        "properties": {city: {"type": "string", "description": say("Where to look")}},
        "required": [city],
    }
    function = {"name": say("get_weather"), "description": say("Gives the weather"), "parameters": parameters}
    tools = [{"type": "function", "function": function}]
    # Mistral's templates want call ids of nine letters and digits.
    first, second = call("call00001", {city: say(ARGUMENT)}), call("call00002", {city: say(SECOND_ARGUMENT)})
    called = {"role": "assistant", "content": "", "tool_calls": [first]}
    called_twice = turn("assistant", REMARK, tool_calls=[first, second])
    called_in_json = called | {"tool_calls": [call(first["id"], json.dumps({city: say(ARGUMENT)}))]}
    result = turn("tool", RESULT, name=function["name"], tool_call_id=first["id"])

    documents = [{"title": say("Forecast"), "text": say(RESULT)}]
    media = [{"type": "image"}, {"type": "text", "text": say(QUESTION)}]
    more_media = [{"type": "video"}, {"type": "audio"}, {"type": "text", "text": say(QUESTION)}]
    return {
        "plain": _finished([question, reply]),
        "generation prompt": _prompt([question]),
        "second turn": _prompt([question, reply, follow_up]),
        "system": _prompt([turn("system", INSTRUCTION), question]),
        "tools": _prompt([question], tools=tools),
        "tool call": _finished([question, called], tools=tools),
        "tool result": _finished([question, called, result, reply], tools=tools),
        "two tool calls": _finished([question, called_twice], tools=tools),
        "arguments as JSON text": _prompt([question, called_in_json, result], tools=tools),
        "reasoning": _finished([question, reasoned], enable_thinking=True),
        "reasoning off": _prompt([question], enable_thinking=False),
        "list content": with_list_content(_finished([question, reply])),
        "image": _prompt([question | {"content": media}]),
        "video and audio": _prompt([question | {"content": more_media}]),
        "documents": _prompt([question], documents=documents),
    }


def with_list_content(sample: Json) -> Json:
    """The sample with each text as a list of one part, which is all that some multimodal templates read."""

    def listed(message: Json) -> Json:
        text = message.get("content")
        return message | {"content": [{"type": "text", "text": text}]} if isinstance(text, str) else message

    return sample | {"messages": [listed(message) for message in sample["messages"]]}


def _prompt(messages: list[Json], **options: object) -> Json:
    return {"messages": messages, "add_generation_prompt": True, **options}


def _finished(messages: list[Json], **options: object) -> Json:
    return {"messages": messages, "add_generation_prompt": False, **options}
