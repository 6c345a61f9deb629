"""Which tensors have a row for each token.

A shape cannot tell, since `vocab_size` may equal any other dimension. So this goes by the names that modelling code
gives its parts, and a tensor that fits none of them is left undecided.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from migrator.formats.safetensors import FLOAT_BYTES, Tensor
from migrator.formats.safetensors_checkpoint import Checkpoint

Kind = Literal["input", "head", "extra"]

# Parts that work on something other than this tokenizer's ids. Some have a vocabulary of their own.
OTHER_MODALITY = re.compile(
    r"vision|visual|image|(^|[._])(img|vq|t2u)|video|audio|acoustic|speech(?![a-z])|qformer|protein|vocoder|codec"
    r"|talker|entity|timestamp|alignment"
)

_INPUT = re.compile(
    r"(.*\.)?(embed_tokens|word_embeddings?|wte|shared|embed_in|tok_embeddings|tokens?_embed(dings?)?|tok_emb)\.weight"
)
_HEAD = re.compile(
    r"(.*\.)?(lm_head(\.decoder|\.out_proj|\.linear)?|generator_lm_head|embed_out|predictions\.decoder|vocab_projector"
    r"|pred_layer\.proj|lm_loss|shared_head\.head)\.(weight|bias)"
)
_EXTRA = re.compile(
    r"(.*\.)?(embed_tokens_per_layer\.weight|value_embeddings\.weight|word_embeddings\.weight_integer"
    r"|predictions\.bias|embedding_decoder\.bias|lm_head\.logit_scale|final_logits_bias)"
)
# Plain words, which mean other things too. See `by_token` for when they count.
_PLAIN_INPUT = re.compile(r"(.*\.)?((input_)?embeddings?|emb|transformer\.w)\.weight")
_PLAIN_HEAD = re.compile(
    r"((.*\.)?(output_projection|output_layer|transformer\.ff_out)"
    r"|((language_model|model)\.)?(output|head|head\.decoder|decoder|proj_out))\.(weight|bias)"
)
# After a `transform`, this is the part of a head that is not tied, and has a column for each token.
_HEAD_COLUMNS = "cls.predictions.dense.weight"
_HEAD_TRANSFORM = "cls.predictions.transform.dense.weight"

_IN_A_LAYER = re.compile(r"(^|[._])(layers?|h|blocks?|groups|attentions|ffns|layers_\w+)\.\d+\.")
_SOUNDS_LIKE_TOKENS = re.compile(r"emb|token|vocab|logit|lm_|head(s?\.|$)")
_NEVER_BY_TOKEN = re.compile(
    r"norm|(^|[._])ln|position|pos_emb|wpe|rotary|rel(ative)?_|token_type|(type|seg|segment|lang|mask|ngram)_emb"
    r"|pool|[._]transform[._]|(head|predictions)\.dense|embedding_transformation|embeddings_project|mapping_in"
)
_SELDOM_BY_TOKEN = re.compile(
    r"proj|connector|aligner|resampler|mixer|adapter|conv|attn|attention|mlp|classifier|score|qa_outputs"
    r"|seq_relationship|summary|query|latents|patch|cls_token"
)


class TokenTensor(NamedTuple):
    """An `input` table embeds ids, a `head` scores them, and an `extra` is any other that has a value for each."""

    tensor: Tensor
    kind: Kind
    axis: int = 0

    @property
    def name(self) -> str:
        return self.tensor.name

    @property
    def rows(self) -> int:
        return self.tensor.shape[self.axis]

    @property
    def is_float(self) -> bool:
        return self.tensor.dtype in FLOAT_BYTES

    @property
    def is_matrix(self) -> bool:
        return len(self.tensor.shape) == 2 and self.axis == 0

    @property
    def is_per_layer(self) -> bool:
        """Such a table has a key of its own, `vocab_size_per_layer_input`."""
        return "per_layer" in self.name


def kind_of(name: str) -> Kind | None:
    """What a tensor is, where its name alone says so."""
    kind: Kind | None = None
    if _INPUT.fullmatch(name):
        kind = "input"
    elif _HEAD.fullmatch(name):
        kind = "head"
    elif _EXTRA.fullmatch(name):
        kind = "extra"
    return kind if kind and not OTHER_MODALITY.search(name) else None


def _has_plain_name(name: str, pattern: re.Pattern[str]) -> bool:
    return pattern.fullmatch(name) is not None and not (OTHER_MODALITY.search(name) or _IN_A_LAYER.search(name))


def token_tensors(checkpoint: Checkpoint) -> list[TokenTensor]:
    """Opens only the shards that may hold one."""
    wanted = {
        name
        for name in checkpoint.locations
        if kind_of(name)
        or _has_plain_name(name, _PLAIN_INPUT)
        or _has_plain_name(name, _PLAIN_HEAD)
        or name in (_HEAD_COLUMNS, _HEAD_TRANSFORM)
    }
    return by_token(checkpoint.named(wanted))


def by_token(tensors: Iterable[Tensor]) -> list[TokenTensor]:
    """The tensors that are indexed by token. The first is the main table: the input's, if the file has it."""
    # A head's columns are empty where the embeddings are as wide as the model, and must grow all the same.
    filled = (tensor for tensor in tensors if tensor.length or tensor.name == _HEAD_COLUMNS)
    named = {tensor.name: tensor for tensor in filled if len(tensor.shape) in (1, 2)}
    found = [
        TokenTensor(tensor, kind, len(tensor.shape) - 1 if name.endswith("final_logits_bias") else 0)
        for name, tensor in named.items()
        if (kind := kind_of(name))
    ]
    columns = named.get(_HEAD_COLUMNS)
    if columns and _HEAD_TRANSFORM in named and len(columns.shape) == 2 and columns.shape[1] > 0:
        found.append(TokenTensor(columns, "extra", axis=1))
    # A plain name is the input table only where nothing else could be, and a head only if it is as long as that.
    plain_inputs = [tensor for name, tensor in named.items() if _has_plain_name(name, _PLAIN_INPUT)]
    if len(plain_inputs) == 1 and not any(one.kind == "input" for one in found):
        found.append(TokenTensor(plain_inputs[0], "input"))
    lengths = {one.rows for one in found if one.kind == "input"}
    plain_heads = [tensor for name, tensor in named.items() if _has_plain_name(name, _PLAIN_HEAD)]
    found += [TokenTensor(tensor, "head") for tensor in plain_heads if tensor.shape[0] in lengths]
    found.sort(key=lambda one: (not one.is_matrix, one.kind != "input", one.kind != "head", len(one.name)))
    return found if found and found[0].is_matrix and found[0].kind != "extra" else []


def undecided(
    tensors: Sequence[Tensor], known: Iterable[TokenTensor], size: int, other_sizes: set[int]
) -> list[Tensor]:
    """The tensors with a dimension of `size`, whose names do not say whether it counts tokens.

    `other_sizes` are those that the config gives to things other than the vocabulary.
    """
    names = {one.name for one in known}
    candidates = [tensor for tensor in tensors if size in tensor.shape and tensor.name not in names]
    # A size that a layer uses is stated, or is a few stated ones fused, or else at least passes from part to part.
    is_stated = any(size == other * parts for other in other_sizes for parts in (1, 2, 3, 4))
    layer_parts = {re.sub(r"\d+\.", "", tensor.name) for tensor in candidates if _is_layer_parameter(tensor)}
    is_coincidence = is_stated or len(layer_parts) > 1
    return [tensor for tensor in candidates if not _is_something_else(tensor, is_coincidence)]


def _is_layer_parameter(tensor: Tensor) -> bool:
    # A layer's table of whole numbers may route each token to its experts.
    if tensor.dtype not in FLOAT_BYTES or not (layer := _IN_A_LAYER.search(tensor.name)):
        return False
    return "head" not in tensor.name[: layer.start()] and not _SOUNDS_LIKE_TOKENS.search(tensor.name, layer.end())


def _is_something_else(tensor: Tensor, is_coincidence: bool) -> bool:
    name = tensor.name.lower()
    if _INPUT.fullmatch(name) or _HEAD.fullmatch(name):
        return False
    if len(tensor.shape) > 3 or OTHER_MODALITY.search(name) or _NEVER_BY_TOKEN.search(name):
        return True
    is_inner_part = _SELDOM_BY_TOKEN.search(name) is not None and not re.search("vocab|logit|m?lm_", name)
    return is_coincidence and (is_inner_part or _is_layer_parameter(tensor))
