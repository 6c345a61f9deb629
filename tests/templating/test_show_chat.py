"""`show --chat`."""

import json

from tests import folders as f
from tests.rules.cases import TEMPLATE, chat


def test_tokens_are_marked_and_nothing_can_drive_the_terminal(tokmig, make):
    lines = tokmig("show", make(chat({"chat_template": f"\x1b[2J<|no|>{TEMPLATE}"})), "--chat").stdout.splitlines()
    assert lines[:2] == ["# plain", r"\x1b[2J<|no|>⟦<|s|> 260⟧Is it raining in Oslo⟦<|e|> 261⟧\n"]
    assert "# tools: prints the same as generation prompt" in lines


def test_json_has_each_named_template(tokmig, make):
    named = [{"name": "default", "template": TEMPLATE}, {"name": "rag", "template": "{{ documents[0].title }}"}]
    templates = json.loads(tokmig("show", make(chat({"chat_template": named})), "--chat", "--json").stdout)["templates"]
    plain = templates["default"][0]
    assert plain["pieces"][0] == {"text": "<|s|>", "is_token": True, "id": 260}
    assert "".join(piece["text"] for piece in plain["pieces"]) == plain["text"]
    assert {sample["name"]: sample["text"] for sample in templates["rag"] if not sample["error"]} == {
        "documents": "Forecast"
    }


def test_a_preset_shows_its_own_template_or_its_bases(tokmig, make, preset):
    make(chat(), "base")

    assert "⟦<|e|> 261⟧" in tokmig("show", preset("base: base"), "--chat").stdout
    assert "⟦<|im_end|> 263⟧" in tokmig("show", preset("base: base\nextends: chatml"), "--chat").stdout
    assert "⟦<|im_end|> ?⟧" in tokmig("show", "chatml", "--chat").stdout


def test_no_template_is_an_error_that_says_so(tokmig, make):
    done = tokmig("show", make(f.generic()), "--chat")
    assert done.returncode == 2 and "there is no chat template" in done.stderr
