"""What a release may change in its base, and what each loader must then make of it."""

from collections.abc import Collection, Iterator, Mapping
from itertools import chain

from migrator.compare.proof import Allow
from migrator.edits.release import cautions
from migrator.formats import names
from migrator.formats.jsontext import Json
from migrator.model import STANDARD_ROLES, Token, TokenSet
from migrator.readers.post_processor import AutomaticIds
from migrator.readers.tokenizer import Tokenizer
from migrator.readers.transformers import sources
from migrator.readers.transformers.loader_reading import LoaderReading
from migrator.readers.transformers.versions import LOADERS
from migrator.wording import quoted

# Settings that follow from the tokens, the roles and the list.
_FROM_TOKENS = ("add_bos_token", "add_eos_token", "extra_ids", "list that the class sees", "padding")
# Settings that have no part in how a text is split.
_INERT = ("chat_template", "model_max_length", "padding_side", "truncation_side", "model_input_names")


def allowed_for_settings(before: Tokenizer, settings: Json) -> Iterator[Allow]:
    """`settings` are the keys that the release writes into the config."""
    yield Allow(["setting"], rows=settings)
    if "chat_template" in settings:
        yield Allow(["template"])
    if settings.keys() - _INERT:
        # A class builds its pipeline from its settings, and some take the language token from there.
        yield Allow(["pipeline", "matching", "automatic ids"])
    if names.CLASS in settings:
        yield Allow(["setting", "newcomer"])
        # Where a loader had no class for the base, what it made of the vocabulary was only a guess.
        guessing = [loader for loader in LOADERS if loader not in before.readings.working]
        yield Allow(["vocabulary", "merges", "score"], guessing)


def allowed_for_tokens(before: Tokenizer, tokens: TokenSet) -> Iterator[Allow]:
    """For each reader, the rows in which it does not yet have the release's tokens."""
    for loader, reading in before.readings.loaded.items():
        texts = _unlike(reading.table.items(), tokens.table)
        roles = {role for role in {**reading.roles, **tokens.roles} if _role(reading, role) != _role(tokens, role)}
        # A token that gains or loses a role leaves or joins those that are only listed.
        in_roles = {side.roles[role] for side in (reading, tokens) for role in roles if role in side.roles}
        listed = {*reading.listed} ^ {*tokens.listed}
        yield Allow(["id", "flags", "vocabulary", "matching"], [loader], texts | listed | in_roles)
        yield Allow(["matching"], [loader], reading.matching_quirks)
        yield Allow(["role"], [loader], roles)
        yield Allow(["list"], [loader], {*listed, *in_roles, None})
    if file := sources.tokenizer_json(before.folder):
        yield Allow(["id", "flags", "vocabulary"], rows=_unlike(file.added, tokens.table))
        yield Allow(["role"], rows=file.document.get("role_to_token") or ())
    if tokens.roles.get("unk") != before.tokens.roles.get("unk"):
        yield Allow(["pipeline"], rows=("model", "model.unk_token"))
    yield Allow(["setting"], rows=_FROM_TOKENS)
    # `misreadings` holds these to their exact values. Each place gets the template that loaders prefer.
    yield Allow(["automatic ids", "newcomer", "template"])


def _unlike(table: Collection[tuple[int, Token]], wanted: Mapping[int, Token]) -> set[str]:
    """The texts of the rows that only one of the two has."""
    shared = {token_id: token for token_id, token in table if wanted.get(token_id) == token}
    rows = chain(table, wanted.items())
    return {token.content for token_id, token in rows if token_id not in shared or shared[token_id] != token}


def _role(side: LoaderReading | TokenSet, role: str) -> tuple[str | None, int | None]:
    return side.roles.get(role), side.role_id(role)


def misreadings(
    reading: LoaderReading, base: LoaderReading, tokens: TokenSet, old: TokenSet, automatic_ids: AutomaticIds
) -> Iterator[str]:
    for text, token in tokens.tokens.items():
        is_left_plain = text not in reading.ids and text not in base.ids and token == old.tokens.get(text)
        if is_left_plain and reading.id_of(text) == tokens.ids[text]:
            continue  # this version has it in the vocabulary alone, as it did in the base
        if reading.ids.get(text) != tokens.ids[text]:
            yield f"{quoted(text)} would have id {reading.ids.get(text)}, not {tokens.ids[text]}"
        elif (got := reading.table[tokens.ids[text]]) != token and token != old.tokens.get(text):
            yield f"{quoted(text)} would have the flags [{', '.join(got.flags)}], not [{', '.join(token.flags)}]"
    for text, token_id in reading.ids.items():
        if token_id >= tokens.length and text not in base.ids:
            yield f"{quoted(text)} would be appended as {token_id}"
    for role in (*STANDARD_ROLES, *tokens.own_roles) if reading.loader.has_own_roles else STANDARD_ROLES:
        if reading.roles.get(role) != tokens.roles.get(role):
            yield f"the {role} token would be {quoted(str(reading.roles.get(role)))}"
    if not reading.has_its_unknown_token and base.has_its_unknown_token:
        yield "WordPiece would raise, since its unk token must be in the vocabulary (rename a slot for it)"
    if cautions.automatic_ids_differ(reading.automatic_ids, automatic_ids) and not cautions.cannot_add(
        reading, automatic_ids
    ):
        got_ids, wanted = ([*one.before, "TEXT", *one.after] for one in (reading.automatic_ids, automatic_ids))
        cause = f"the class would encode a text as {' '.join(map(str, got_ids))}, not {' '.join(map(str, wanted))}"
        if list(map(len, reading.automatic_ids)) == list(map(len, automatic_ids)):
            yield f"{cause} (keep the base's bos and eos and use `stop`, or give cls and sep the new tokens too)"
        else:
            yield f"{cause} (see to `add_bos_token` and `add_eos_token` under `config`)"
