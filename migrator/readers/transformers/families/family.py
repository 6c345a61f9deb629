"""What a tokenizer class does in its own code. A family overrides only what its classes do differently."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from migrator.formats import spelling
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.formats.names import LIST, ROLE_KEYS
from migrator.formats.vocabulary import Vocabulary
from migrator.model import Token
from migrator.readers.pipeline import Pipeline
from migrator.readers.transformers.arguments import text
from migrator.readers.transformers.backends import PythonTable, RustTable, promoted, promoted_in_python
from migrator.readers.transformers.classes import TokenizerClass
from migrator.readers.transformers.declared import Declared
from migrator.readers.transformers.pieces import PieceLayout
from migrator.readers.transformers.versions import Loader

Table = RustTable | PythonTable
IdOf = Callable[[str], int]
_OPTIONAL_FILES = ("normalizer.json", "target_vocab.json")


class Call(NamedTuple):
    """One call of a class's constructor, with these keyword arguments."""

    values: Json
    cls: TokenizerClass
    loader: Loader

    def get(self, key: str) -> Any:
        return self.values.get(key, self.cls.defaults.get(key))

    def text(self, role: str) -> str:
        return spelling.text_of(self.get(f"{role}_token")) or ""

    def token(self, role: str) -> Token:
        """The role's token, as a class that fixes its id enters it in the table."""
        value = self.values.get(f"{role}_token")
        if not isinstance(value, Token):
            return Token(str(value))
        if self.loader.generation == 5:
            return value
        # The base class goes on to make this very object special, unless an earlier role has its text.
        first = next(other for other in map(self.values.get, ROLE_KEYS) if other and text(other) == value.content)
        return promoted_in_python(value) if first is value else value

    @property
    def listed(self) -> list[Any]:
        return list(self.values.get(LIST) or ())


class Family:
    # The classes' names, without `Tokenizer`.
    classes = ""
    # What the classes do that the generic class cannot. With none, the generic class may take their place.
    own_behaviour = ""
    # In Python, the vocabulary is listed id by id, so an added token hides the entry whose id it takes.
    lists_by_id = False
    # User-defined pieces that its converter makes special.
    special_pieces: tuple[str, ...] = ()
    usual_unknown_id = 0
    # Timestamps are counted from the id after the last listed token.
    counts_from_last_listed = False
    # In transformers 5, `add_bos_token` and `add_eos_token` win over the class's own post-processor.
    applies_add_flags_last = False
    # In Python: the flags of the object that it makes of a special token given as plain text, if it makes one.
    plain_token_flags: Mapping[str, bool] | None = None

    def files(self, call: Call) -> tuple[str, ...]:
        """What the class needs when it is not built from tokenizer.json."""
        return tuple(name for name in call.cls.files.values() if name not in _OPTIONAL_FILES)

    def own_vocabulary(self, folder: Folder, call: Call) -> Vocabulary | None:
        """The vocabulary, where it is not simply that of a file in a usual format."""
        return None

    def hollow_vocabulary(self, call: Call) -> list[str] | None:
        """The few tokens with which the class loads in transformers 5, where it passes over the file that 4 reads."""
        return None

    def piece_layout(self, call: Call) -> PieceLayout:
        return PieceLayout()

    def merge_lines(self, lines: list[str]) -> list[str]:
        """The lines of merges.txt that the Python class takes, whatever the first and last hold."""
        return lines[1:-1]

    def arguments(self, call: Call) -> Json:
        """The keyword arguments that the class hands on to its base class."""
        return call.values

    def handed_to_python(self, call: Call) -> Json:
        """The settings with which a Rust class of transformers 4 builds its Python twin."""
        unsaid = {"add_prefix_space": None} if call.cls.prefix_needs_model else {}
        return call.cls.defaults | unsaid | call.values

    def ignores_decoder(self, call: Call) -> bool:
        """Whether the class throws away the token table that the files state."""
        return False

    def first_entries(self, call: Call, stated: dict[int, Token], vocabulary: Vocabulary) -> dict[int, Token]:
        """The table that a Python class starts from."""
        return stated

    def numbering(self, folder: Folder, call: Call, table: PythonTable) -> tuple[Vocabulary, Vocabulary] | None:
        """Where a Python class's base does not go by its vocabulary: what it looks tokens up in, and what it counts."""
        return None

    def finish(self, call: Call, table: Table, declared: Declared) -> None:
        """What the constructor does once its base class has filled the table."""

    def derived_settings(self, call: Call, declared: Declared) -> Json:
        """What the class's code takes from its special tokens, beyond their ids and flags."""
        return {}

    def pipeline(self, call: Call, stated: Pipeline) -> Pipeline | None:
        """What a class of transformers 4 makes of tokenizer.json's pipeline. None where it is not known."""
        return stated

    def equivalent(self, call: Call, vocabulary: Vocabulary) -> Pipeline | None:
        """For a Python class: a pipeline with which `tokenizers` gives the same ids for any text."""
        return None

    def unknown_id(self, call: Call, unknown: str, vocabulary: Vocabulary) -> int:
        """The id that a Unigram model is given for unknown text, where the class looks it up."""
        found = vocabulary.id_of(unknown)
        return self.usual_unknown_id if found is None else found

    def replaces_post_processor(self, call: Call) -> bool:
        """Whether a class of transformers 4 sets tokenizer.json's post-processor aside."""
        return False

    def automatic_texts(self, call: Call, usual: str, id_of: IdOf) -> list[str | int]:
        """The tokens or ids that the class puts where, with its default settings, it puts the token `usual`."""
        return [usual]

    def after_eos(self, call: Call) -> str | None:
        """An entry of the vocabulary that the class's settings put after the automatic eos."""
        return None

    @staticmethod
    def decoded(text: str) -> str:
        return text

    def settings_for_list(self, old: Iterable[str], new: Iterable[str]) -> Json:
        """What else the config must say once the special list changes."""
        return {}

    def looks_up_by_name(self, cls: TokenizerClass, text: str) -> bool:
        """Whether the class's code spells this token out, so that under another name it would not be found."""
        return text in cls.languages.split()


def add_again(table: Table, declared: Declared, call: Call) -> None:
    """Some classes of transformers 5 add every special token a second time, with the flags that it was given."""
    table.add([Token(value) if isinstance(value, str) else promoted(value) for value in declared.in_order(call.loader)])


def with_default_list(call: Call, default: list[str]) -> Json:
    """The arguments of a class whose default list applies only in transformers 5."""
    return (
        call.values | {LIST: default} if call.loader.generation == 5 and call.values.get(LIST) is None else call.values
    )
