"""SentencePiece BPE with byte fallback."""

from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.formats.names import LIST
from migrator.formats.sentencepiece_model import SentencePieceModel
from migrator.formats.vocabulary import Vocabulary
from migrator.readers.transformers.backends import RustTable
from migrator.readers.transformers.declared import Declared
from migrator.readers.transformers.families.family import Call, Family, Table
from migrator.readers.transformers.pieces import PieceLayout, PieceVocabulary


class Llama(Family):
    classes = "Llama Tipsv2"


class Siglip2(Family):
    classes = "Siglip2"

    def finish(self, call: Call, table: Table, declared: Declared) -> None:
        # It starts to lower-case only once its tokens are in. Until then its normalizer changes nothing but spaces.
        if isinstance(table, RustTable):
            table.once_normalized = {text for text in table.once_normalized if " " in text}


class CodeLlama(Family):
    classes = "CodeLlama"
    own_behaviour = "filling in the middle"

    def arguments(self, call: Call) -> Json:
        usual = {"prefix": "▁<PRE>", "middle": "▁<MID>", "suffix": "▁<SUF>", "eot": "▁<EOT>"}
        if call.loader.generation == 5:
            usual["fill"] = "<FILL_ME>"
        markers = [call.values.get(f"{role}_token", default) for role, default in usual.items()]
        return call.values | {LIST: [*call.listed, *(marker for marker in markers if marker is not None)]}


class Gemma(Family):
    classes = "Gemma"
    special_pieces = ("<start_of_turn>", "<end_of_turn>")

    def own_vocabulary(self, folder: Folder, call: Call) -> Vocabulary | None:
        file = folder.files.get(names.SENTENCEPIECE)
        if file is None or not (call.cls.rust and call.loader.generation == 4):
            return None
        tab = () if "\t" in file.parsed(SentencePieceModel).pieces else (("<0x09>", "\t"),)
        layout = PieceLayout(tuple(map(call.text, ("pad", "eos", "bos"))), 3, respelt=tab)
        return PieceVocabulary(file, layout, "score" if file.parsed(SentencePieceModel).is_bpe else None)


FAMILIES = (Llama(), Siglip2(), CodeLlama(), Gemma())
