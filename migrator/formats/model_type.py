"""Which kind of model a tokenizer.json holds. Old files leave its `type` out."""

from migrator.formats.jsontext import Json


def model_type(model: Json, has_scores: bool) -> str:
    """Without a `type`, `tokenizers` takes the first kind that has all of its fields there."""
    if stated := model.get("type"):
        return str(stated)
    if has_scores:
        return "Unigram"
    if "merges" in model:
        return "BPE"
    is_word_piece = all(model.get(key) is not None for key in ("continuing_subword_prefix", "max_input_chars_per_word"))
    return "WordPiece" if is_word_piece else "WordLevel"
