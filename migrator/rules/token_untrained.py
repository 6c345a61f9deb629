"""A model cannot read or emit a token whose row training never reached, as with a chat template on a base model."""

from collections.abc import Iterator
from contextlib import suppress

from migrator.errors import HubError
from migrator.formats import model_configs
from migrator.formats.reserved_slots import is_reserved_slot
from migrator.readers.weights.embeddings import Embeddings
from migrator.readers.weights.token_tensors import TokenTensor
from migrator.rules.support.checked_chat import chat_of
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.checked_weights import weights_of
from migrator.rules.support.kinds import MAY_GENERATE
from migrator.rules.support.rule import Problem, Rule
from migrator.wording import quoted, some_tokens

# A few of each kind of unused row are enough to compare with.
_PEERS = 8
_ADVICE = "Fine-tune with the embeddings and the head trainable, or use the tokens that the model was trained on"


def _untrained(checked: CheckedFolder, embeddings: Embeddings, table: TokenTensor, ids: list[int]) -> dict[int, str]:
    """Those of `ids` whose rows in `table` are untrained, each with how that shows."""
    ids = sorted(token_id for token_id in set(ids) if 0 <= token_id < table.rows)
    if not (ids and table.is_float):
        return {}
    from migrator.readers.weights.untrained import RowJudge

    reading, length = checked.reading, checked.tokenizer.tokens.length
    slots = [token_id for text, token_id in reading.ids.items() if is_reserved_slot(text)]
    markers = [reading.ids[text] for text in chat_of(checked).plain_markers if text in reading.ids]
    spare = range(length, table.rows) if reading.knows_vocabulary else range(0)
    peers = sorted(i for i in {*markers, *slots[-_PEERS:], *spare[-_PEERS:]} if i < table.rows)
    with embeddings.checkpoint.files[table.tensor.file].open() as stream:
        judge = RowJudge(stream, table.tensor, length if reading.knows_vocabulary else table.rows)
        blank, twins = judge.blank(ids), judge.twins(ids, peers)
    # PyTorch keeps the padding row of an input table at zero.
    padding = model_configs.as_ids(model_configs.text_settings(checked.folder).get("pad_token_id"))
    found = {i: f"the same as that of {_named(checked, twin)}" for i, twin in twins.items()}
    found |= dict.fromkeys(blank, "all but zero")
    return {i: found[i] for i in sorted(found) if not (i in padding and i in blank and table is embeddings.main)}


def _named(checked: CheckedFolder, token_id: int) -> str:
    text = checked.reading.text_of(token_id)
    return quoted(text) if text else f"id {token_id}"


def _problem(checked: CheckedFolder, table: TokenTensor, found: dict[int, str], use: str, harm: str) -> Problem:
    first, *rest = found
    evidence = f"{use} {_named(checked, first)}, whose row was never trained: it is {found[first]}"
    if rest:
        evidence += f". The same goes for {some_tokens(checked.reading.text_of(i) or str(i) for i in rest)}"
    return Problem(table.tensor.file, evidence, harm, _ADVICE)


def find(checked: CheckedFolder) -> Iterator[Problem]:
    embeddings = weights_of(checked).embeddings
    if embeddings is None:
        return
    reading, stops = checked.reading, model_configs.stop_ids(checked.folder)
    # What counts for a stop token is the head. Its input row may be unused, since nothing follows it.
    markers = [reading.ids[text] for text in chat_of(checked).plain_markers if text in reading.ids]
    read_only = [token_id for token_id in markers if token_id not in stops]
    with suppress(HubError):  # which `weights-unreadable` reports
        if found := _untrained(checked, embeddings, embeddings.main, read_only):
            harm = "The model cannot tell it from other unused tokens"
            yield _problem(checked, embeddings.main, found, "the chat template uses", harm)
        if found := _untrained(checked, embeddings, embeddings.head, stops):
            harm = "The model has not learnt to emit it, and so does not stop there"
            yield _problem(checked, embeddings.head, found, "generation stops at", harm)


RULE = Rule("the template or a stop id uses a token that was never trained", "warning", find, concerns=MAY_GENERATE)
