"""Which tokens' rows start afresh in a release, and from what."""

from dataclasses import dataclass, field

from migrator.errors import TokmigError
from migrator.formats import model_configs
from migrator.formats.chat_templates import by_name
from migrator.formats.reserved_slots import is_reserved_slot
from migrator.preset.source import Source
from migrator.readers.encoder import encoder_for
from migrator.readers.tokenizer import Tokenizer
from migrator.readers.weights.embeddings import Embeddings
from migrator.readers.weights.untrained import RowJudge
from migrator.templating.chat import try_template
from migrator.wording import quoted, some_tokens


@dataclass
class StartingRows:
    """`fresh` has the text of each id whose row is written anew, and `from_words` the ids that `init` gave for it.

    `untrained` are other rows that must not count towards the mean, as far as is known without reading them all.
    """

    fresh: dict[int, str] = field(default_factory=dict)
    from_words: dict[int, list[int]] = field(default_factory=dict)
    untrained: set[int] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)


def starting_rows(
    source: Source, base: Tokenizer, release: Tokenizer, embeddings: Embeddings, judge: RowJudge
) -> StartingRows:
    rows = embeddings.main.rows
    old_texts = {i: text for text, i in (base.reading.vocabulary.ids | base.reading.ids).items()}
    # Most of a vocabulary is plain letters, which are far quicker to rule out.
    slots = sorted(i for i, text in old_texts.items() if not text.isalpha() and i < rows and is_reserved_slot(text))
    spare = [i for i in range(rows) if i not in old_texts]
    untrained_slots = judge.untrained_slots(slots, spare)
    # The model has always run with these rows as they are. Padding's is blank by design.
    in_use = _ids_in_use(base) | {named.token_id for named in model_configs.named_ids(embeddings.config)}
    newly_used = _ids_in_use(release) - in_use
    idle = sorted(i for i in {*base.reading.ids.values(), *spare} - in_use if i < rows)

    texts = _texts_to_consider(source, base, release)
    trained_spares = judge.trained_spares([i for i in spare if i in texts], spare)

    plan = StartingRows(untrained={*spare, *untrained_slots})
    kept, ignored_words = [], []
    for token_id, text in sorted(texts.items()):
        old, has_words = old_texts.get(token_id), text in source.initial_words
        if token_id >= rows:
            is_fresh = True
        elif old is None:
            is_named = token_id in in_use and not judge.blank([token_id])
            is_fresh = has_words or not (is_named or token_id in trained_spares)
            kept += [] if is_fresh else [text]
        elif old == text:
            comes_into_use = has_words or token_id in newly_used
            is_fresh = comes_into_use and (token_id in untrained_slots or judge.is_untrained(token_id, idle))
        elif is_reserved_slot(old):
            is_fresh = has_words or (token_id in untrained_slots and token_id not in in_use)
            kept += [] if is_fresh else [text]
        else:
            # A rename keeps its row. Otherwise the id's old token was removed, and its row means nothing here.
            is_fresh = old not in source.renames and release.reading.id_of(old) != token_id
        if is_fresh:
            plan.fresh[token_id] = text
        elif has_words:
            ignored_words.append(text)

    plan.from_words = {
        token_id: _ids_of_words(text, source.initial_words[text], base, embeddings.size)
        for token_id, text in plan.fresh.items()
        if text in source.initial_words
    }
    if kept:
        plan.notes.append(f"kept the rows that {some_tokens(kept)} took, as they may be trained; `init` resets one")
    if ignored_words:
        plan.notes.append(f"`init` is not used for {some_tokens(ignored_words)}, for which the base has trained rows")
    return plan


def _texts_to_consider(source: Source, base: Tokenizer, release: Tokenizer) -> dict[int, str]:
    """The release's added tokens, and those that were renamed inside its vocabulary."""
    renamed = {base.reading.id_of(old): new for old, new in source.renames.items()}
    texts = {token_id: text for token_id, text in renamed.items() if token_id is not None}
    return texts | {token_id: text for text, token_id in release.tokens.ids.items()}


def _ids_in_use(tokenizer: Tokenizer) -> set[int]:
    """Those of the roles, the stop tokens and whatever a chat template prints."""
    reading = tokenizer.reading
    texts = set(reading.roles.values())
    for template in by_name(tokenizer.tokens.settings.get("chat_template")).values():
        texts.update(try_template(template, reading.roles, tokenizer.folder.place).tokens_used(list(reading.ids)))
    return {reading.ids[text] for text in texts if text in reading.ids} | set(model_configs.stop_ids(tokenizer.folder))


def _ids_of_words(text: str, words: str, base: Tokenizer, rows: int) -> list[int]:
    encoder = encoder_for(base.reading)
    if encoder is None:
        cause = f"the `init` of {quoted(text)} cannot be split into tokens, since only Python code reads this base"
        raise TokmigError(cause, base.folder.place, "Leave `init` out, and the row starts at the mean")
    ids = encoder.encode(words, add_special_tokens=False) or []
    is_unknown = base.reading.role_id("unk") in ids and base.reading.roles["unk"] not in words
    if not ids or is_unknown or max(ids) >= rows:
        cause = f"the base has no trained rows for {quoted(words)}, the `init` of {quoted(text)}"
        raise TokmigError(cause, base.folder.place, "Choose words that the base's vocabulary can spell")
    return list(ids)
