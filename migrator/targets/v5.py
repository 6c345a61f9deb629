"""tokenizer_config.json as transformers 5 saves it"""

from migrator.formats import jsontext, names
from migrator.preset.source import Source
from migrator.readers.transformers import classes
from migrator.targets import Output

# transformers 5 keeps these in tokenizer.json's post-processor.
_DROPPED = ("add_bos_token", "add_eos_token", names.EXTRA)


def build(source: Source) -> Output:
    tokens = source.tokens
    config = {"backend": "tokenizers"} | {key: value for key, value in tokens.settings.items() if key not in _DROPPED}
    config |= {f"{role}_token": text for role, text in tokens.roles.items()}
    extra: dict[str, object] = {names.EXTRA: list(tokens.listed)} if tokens.listed else {}
    if tokens.own_roles:
        extra[names.OWN_ROLES] = {f"{role}_token": text for role, text in tokens.own_roles.items()}
    if name := config.get(names.CLASS):
        config[names.CLASS] = classes.GENERIC_5 if name == classes.GENERIC else str(name).removesuffix("Fast")
    notes = [f"the v5 form holds no ids or flags: they must be in the {names.TOKENIZER} beside it"]
    if tokens.listed or config.get(names.CLASS) == classes.GENERIC_5:
        notes.append("transformers 4.57 cannot load the v5 form; the unified target loads in both")
    return Output({names.CONFIG: jsontext.dump(dict(sorted((config | extra).items())))}, notes)
