"""Byte-level BPE over `vocab.json` and `merges.txt`."""

from migrator.formats import spelling
from migrator.formats.jsontext import Json
from migrator.formats.names import EXTRA, LIST
from migrator.model import Token
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.pipeline import Pipeline, flat_steps
from migrator.readers.transformers.declared import Declared, texts
from migrator.readers.transformers.families.family import Call, Family, Table, add_again


class Gpt2(Family):
    classes = "GPT2 GPTNeoX Roberta Bart Longformer LED Mvp Deberta OpenAIGPT"


class WithOwnCalls(Family):
    classes = "Blenderbot LayoutLMv3 MarkupLM Nougat"
    own_behaviour = "its own way to prepare or decode text"


class CodeGen(WithOwnCalls):
    classes = "CodeGen"

    def arguments(self, call: Call) -> Json:
        if call.cls.rust and call.loader.generation == 4 and call.values.get("add_bos_token"):
            raise LoadFailure(Cause.BAD_SETTING, f"{call.cls.name} refuses `add_bos_token`", key="add_bos_token")
        return call.values


class Qwen2(Family):
    classes = "Qwen2 Qwen3_5"

    def merge_lines(self, lines: list[str]) -> list[str]:
        return [line for line in lines[lines[0].startswith("#version:") :] if line.strip()]

    def finish(self, call: Call, table: Table, declared: Declared) -> None:
        if call.loader.generation == 5 and call.cls.name == "Qwen2Tokenizer":
            table.add(list(map(Token, texts(declared.in_order(call.loader)))))


class Bloom(Family):
    classes = "Bloom"

    def pipeline(self, call: Call, stated: Pipeline) -> Pipeline:
        if not call.get("add_prefix_space"):
            return stated
        steps = flat_steps(stated.pre_tokenizer)
        steps = [step | {"add_prefix_space": True} if "add_prefix_space" in step else step for step in steps]
        return stated.replaced(pre_tokenizer={"type": "Sequence", "pretokenizers": steps})


class Cohere(Bloom):
    classes = "Cohere"
    own_behaviour = "its templates for tools and documents"

    def finish(self, call: Call, table: Table, declared: Declared) -> None:
        if call.loader.generation == 5:
            add_again(table, declared, call)


class Luke(Family):
    classes = "Luke"
    own_behaviour = "entities"

    def files(self, call: Call) -> tuple[str, ...]:
        return tuple(name for name in super().files(call) if not (call.cls.rust and name.startswith("entity")))

    def arguments(self, call: Call) -> Json:
        markers = [call.values.get(f"entity_token_{n}", usual) for n, usual in ((1, "<ent>"), (2, "<ent2>"))]
        if "entity_token_1" in call.cls.defaults:  # the constructors that name them so make ordinary tokens of them
            markers = [spelling.from_object({"content": t}) if isinstance(t, str) else t for t in markers]
        if call.loader.generation == 4:
            return call.values | {LIST: [*call.listed, *markers]}
        listed = [*(call.values.get(EXTRA) or ()), *call.listed]
        listed = [spelling.from_object(item) if type(item) is dict else item for item in listed]
        return call.values | {
            EXTRA: listed
            + [marker for marker in markers if spelling.text_of(marker) not in map(spelling.text_of, listed)]
        }


FAMILIES = (Gpt2(), WithOwnCalls(), CodeGen(), Qwen2(), Bloom(), Cohere(), Luke())
