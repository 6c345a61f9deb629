"""The supported transformers versions, each as the traits in which it differs from the one before.

No other module branches on a version. To support a new one, derive it from the last and measure its classes.
"""

from dataclasses import dataclass, replace


@dataclass(frozen=True, eq=False)
class Loader:
    """One version of transformers, as `AutoTokenizer` behaves in it. `slow` stands for `use_fast=False`."""

    name: str
    version: str
    generation: int
    slow: bool = False

    reads_template_files: bool = False
    reads_merge_pairs: bool = False
    converts_tiktoken: bool = False
    # Roles of a model's own, such as `image`.
    has_own_roles: bool = False
    rejects_method_names: bool = False
    cleans_up_spaces: bool = False
    # `add_prefix_space` is laid over any byte-level pre-tokenizer, whatever the class.
    imposes_prefix_space: bool = False
    # `tokenizer_file` in the config is followed.
    opens_tokenizer_file: bool = False

    # Its `tokenizers` ignores flags that a token has had before, even if they were replaced since.
    ignores_earlier_flags: bool = False
    # Its `tokenizers` matches a token by its latest flags, not by its first.
    matches_by_latest_flags: bool = False
    # An entry of added_tokens.json stands in for the role of the same text, not for one stale name.
    pairs_added_tokens_with_roles: bool = False
    # The list and a dict of roles under `extra_special_tokens` are kept apart, in the config and in the map.
    separates_list_from_roles: bool = False

    # The generic class is tried first where the declared class is not the model type's.
    prefers_generic_class: bool = False
    # For some model types, and for a Llama over bytes, the declared class is set aside.
    overrides_declared_class: bool = False
    # A class that builds its own pipeline still takes padding from tokenizer.json.
    keeps_stated_padding: bool = True
    # A SentencePiece model's own roles and piece types are followed.
    follows_piece_model: bool = False
    # In transformers 5, Pegasus puts its fillers before the pieces again, as it did in 4.
    shifts_pegasus_pieces: bool = False
    # `add_bos_token` without a bos token raises in any Rust class.
    insists_on_bos: bool = False
    # A Python class over SentencePiece counts its own vocabulary even where no file states a token.
    counts_own_vocabulary: bool = False
    # A value of the wrong type in config.json raises, even where only the tokenizer is loaded.
    validates_model_config: bool = False

    @property
    def series(self) -> str:
        return self.name.removesuffix("-slow")

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return by_name, (self.name,)


_4_44 = Loader("4.44", "4.44.2", 4, cleans_up_spaces=True, opens_tokenizer_file=True)
_4_57 = replace(
    _4_44,
    name="4.57",
    version="4.57.6",
    reads_template_files=True,
    reads_merge_pairs=True,
    converts_tiktoken=True,
    has_own_roles=True,
    rejects_method_names=True,
    cleans_up_spaces=False,
    imposes_prefix_space=True,
    ignores_earlier_flags=True,
)
_5_0 = replace(
    _4_57,
    name="5.0",
    version="5.0.0",
    generation=5,
    imposes_prefix_space=False,
    prefers_generic_class=True,
    keeps_stated_padding=False,
    insists_on_bos=True,
)
_5_27 = replace(
    _5_0,
    name="5.27",
    version="5.27.1",
    opens_tokenizer_file=False,
    ignores_earlier_flags=False,
    matches_by_latest_flags=True,
    pairs_added_tokens_with_roles=True,
    separates_list_from_roles=True,
    prefers_generic_class=False,
    overrides_declared_class=True,
    keeps_stated_padding=True,
    follows_piece_model=True,
    shifts_pegasus_pieces=True,
    insists_on_bos=False,
    counts_own_vocabulary=True,
    validates_model_config=True,
)

SLOW = replace(_4_57, name="4.57-slow", slow=True)
LOADERS = (_4_44, _4_57, SLOW, _5_0, _5_27)
# The loaders that `AutoTokenizer` gives by default, on which a portable folder must read alike.
DEFAULT_LOADERS = tuple(loader for loader in LOADERS if not loader.slow)
# The newest of each generation, whose reading `--prefer` keeps.
REFERENCES = {loader.generation: loader for loader in DEFAULT_LOADERS}
NEWEST = LOADERS[-1]
# Where one reading must stand for a folder, it is the first of these that loads.
BY_AUTHORITY = tuple(dict.fromkeys([*REFERENCES.values(), *reversed(LOADERS)]))


def by_name(name: str) -> Loader:
    return next(loader for loader in LOADERS if loader.name == name)
