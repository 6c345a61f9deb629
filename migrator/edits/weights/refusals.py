"""Weights that cannot be grown rightly, each refused with the way forward."""

from migrator.errors import TokmigError
from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.formats.safetensors_checkpoint import INDEX, SINGLE, model_checkpoint
from migrator.readers.weights import size_keys
from migrator.readers.weights.embeddings import Embeddings
from migrator.readers.weights.token_tensors import undecided
from migrator.wording import quoted, some_tokens

_BY_HAND = "Generate without `--weights`, then call resize_token_embeddings in transformers"
_SAVE_AGAIN = "Load the model in transformers, call save_pretrained, and use that folder as the base"


def usable_embeddings(folder: Folder) -> Embeddings:
    if names.ADAPTER_CONFIG in folder:
        hint = "Merge it with PEFT's merge_and_unload and save that, or use its base model"
        raise TokmigError("`--weights` needs a whole model, and this is an adapter", folder.place, hint)
    checkpoint = model_checkpoint(folder)
    if checkpoint is None:
        raise _no_safetensors(folder)
    if names.MODEL_CONFIG not in folder:
        raise TokmigError(f"the weights have no {names.MODEL_CONFIG} beside them", folder.place, _SAVE_AGAIN)
    embeddings = Embeddings.of(folder, checkpoint)
    if embeddings.is_quantised or any(tensor.dtype.startswith(("F8", "F6", "F4")) for tensor in checkpoint.tensors):
        hint = "Use the full-precision model as the base, then quantise the release"
        raise TokmigError("the weights are quantised, so rows cannot be added", folder.place, hint)
    if not embeddings.reads_text:
        raise TokmigError("tokmig finds no table of token embeddings in the weights", folder.place, _BY_HAND)
    for one in embeddings.misfits:
        cause = f"`vocab_size` is {embeddings.stated}, but {quoted(one.name)} has {one.rows} rows"
        hint = "Correct it first, as `tokmig check` advises. If the model is built so, resize it in transformers"
        raise TokmigError(cause, folder.place_of(names.MODEL_CONFIG), hint)
    return embeddings


def _no_safetensors(folder: Folder) -> TokmigError:
    def ending(*suffixes: str) -> list[str]:
        return sorted(name for name in folder.others if name.endswith(suffixes) and name != "training_args.bin")

    if pickled := ending(".bin", ".pt", ".pth", ".ckpt"):
        cause = f"the weights in {some_tokens(pickled)} are pickled, and tokmig unpickles nothing"
        return TokmigError(cause, folder.place, _SAVE_AGAIN)
    if ending(".gguf"):
        hint = "Use the model that it was converted from as the base, then convert the release"
        return TokmigError("`--weights` cannot grow a GGUF file", folder.place, hint)
    cause = f"`--weights` needs {SINGLE} or {INDEX}, and the base has neither"
    if others := ending(".safetensors", ".h5", ".msgpack"):
        return TokmigError(f"{cause}, only {some_tokens(others)}", folder.place, _SAVE_AGAIN)
    return TokmigError(cause, folder.place, "Use a base that holds the model, or leave `--weights` out")


def refuse_ambiguous(embeddings: Embeddings, highest_id: int, old_length: int, place: str) -> None:
    """`highest_id` is the highest that gets a new row, and `old_length` is that of the base's tokenizer."""
    config, size = embeddings.config, embeddings.size
    grows = highest_id >= size
    if unknown := undecided(embeddings.checkpoint.tensors, embeddings.tensors, size, size_keys.other_sizes(config)):
        listed = some_tokens(tensor.name for tensor in unknown)
        cause = f"tokmig cannot tell whether the dimension of {size} in {listed} counts tokens"
        raise TokmigError(cause, place, _BY_HAND)

    use_a_slot = "Give the new tokens reserved slots, with `id: free`"
    for limit in size_keys.limits(config):
        if limit.value <= highest_id and (limit.value != size or limit.key == "vocab_offset"):
            cause = f"id {highest_id} would not work as a text token, since `{limit}` is {limit.value}"
            raise TokmigError(cause, place, use_a_slot)
    for one in embeddings.tensors:
        # Rows past `vocab_size` that no token owns may be found by counting from it, so that growing would move them.
        is_surplus = one.rows > size and (one.kind != "input" or old_length <= size or embeddings.head.rows != size)
        if (one.rows < size and one.rows <= highest_id) or (is_surplus and grows):
            cause = (
                f"{quoted(one.name)} has {one.rows} rows where the model has {size} tokens, so its layout is unclear"
            )
            raise TokmigError(cause, place, _BY_HAND)
    has_second_table = any(n.key == "additional_vocab_size" and n.value for n in size_keys.numbers(config))
    if grows and has_second_table and embeddings.main.rows == size:
        cause = "the ids from `vocab_size` on belong to a second table (`additional_vocab_size`), and would move"
        raise TokmigError(cause, place, use_a_slot)
