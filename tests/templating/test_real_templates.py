"""The chat templates of real models, which the trl package ships."""

import re
from pathlib import Path

import pytest

from migrator import check
from migrator.readers.transformers.environments import environment
from migrator.templating.chat import try_template
from tests import folders as f
from tests.rules.cases import chat, model
from tests.templating.rendering_oracle import ROLES, as_outcomes, really_rendered

MARKER = re.compile(r"<[^\s<>\"'{}]{1,40}>|<\|\"\|>|\[/?[A-Z_]{3,}\]")
RULES = ["stop-token-mismatch", "stop-token-early", "template-broken", "template-token-unknown"]
# What the models stop on, by their own generation configs and cards.
ENDS = """</s> <|im_end|> <|END_OF_TURN_TOKEN|> <｜end▁of▁sentence｜> <turn|> <|tool_response> <end_of_turn> <|return|>
    <|call|> <|observation|> <end_of_utterance> <|content_model_end_sampling|> </assistant> <|eot_id|> <|eot|>"""
FAMILY_ENDS = {"glm": ["<|user|>"], "phi": ["<|end|>"]}


@pytest.fixture(scope="module")
def templates():
    home = Path(environment("trl-1.21.0", ["--no-deps", "trl==1.21.0"])).parent.parent
    sources = {path.stem: path.read_text("utf-8") for path in sorted(home.glob("**/trl/chat_templates/*.jinja"))}
    assert len(sources) > 200
    return {name: (source, try_template(source, ROLES, name)) for name, source in sources.items()}


def test_each_renders_as_in_transformers(templates):
    real = really_rendered({name: (source, tried.conversations) for name, (source, tried) in templates.items()})
    assert [name for name, (source, tried) in templates.items() if as_outcomes(source, tried) != real[name]] == []
    assert [name for name, (_, tried) in templates.items() if "plain" not in tried.texts] == []


def test_none_draws_an_error_over_its_own_vocabulary_and_only_real_ends_become_stop_ids(templates, make):
    for name, (source, tried) in templates.items():
        tokens = list(dict.fromkeys(["<s>", "</s>", *MARKER.findall(tried.printed())]))
        ends = [*ENDS.split(), *FAMILY_ENDS.get(name[:3], [])]
        real_stops = [260 + index for index, text in enumerate(tokens) if text in ends]
        config = {"chat_template": source, "bos_token": "<s>", "eos_token": "</s>"}

        fitting = make(chat(config, model(260 + len(tokens), eos_token_id=real_stops), tokens))
        (result,) = check(fitting, fix=True, select=RULES)
        assert (result.status, result.findings, result.fixed) == ("clean", [], []), name

        bare = make(chat(config, model(260 + len(tokens), eos_token_id=[261]), tokens))
        (result,) = check(bare, fix=True, select=RULES)
        stops = f.load(bare / "generation_config.json")["eos_token_id"]
        assert result.status in ("clean", "findings") and set(stops) <= set(real_stops), name
        # GLM's own templates print no end of turn.
        after_reply = tried.texts["plain"].rpartition("Not at the moment")[2]
        assert not after_reply or any(tokens[token_id - 260] in after_reply for token_id in stops), name
