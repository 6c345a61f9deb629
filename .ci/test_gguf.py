"""GGUF files and SentencePiece types in the folders beside the checkout."""

import shutil
from pathlib import Path

import pytest
import sentencepiece
from shared_folders import SHARED

from migrator import TokmigError, check, generate, verify
from tests.conftest import _own_journal_and_directory  # noqa: F401
from tests.oracle import llama_cpp


def test_a_gguf_file_with_a_token_too_many_is_found_and_mended():
    folder = SHARED / "cases/vocab-size-vs-weights"
    path = folder / "model.gguf"
    (finding,) = check(path)[0].findings
    assert (finding.rule, finding.severity) == ("gguf-rows-mismatch", "error") and not llama_cpp.loads(path)
    assert verify(folder, path).differences == []
    with pytest.raises(TokmigError, match="310 embedding rows"):
        generate(folder, onto=path)

    Path("p.yaml").write_text("remove: ['<pad>']")
    notes = generate("p.yaml", onto=path, out="out").notes
    assert llama_cpp.loads("out/model.gguf") and not any("still in the vocabulary" in note for note in notes)


def test_a_piece_that_converters_make_control_anyway_is_left_alone():
    folder = shutil.copytree(next(SHARED.glob("corpus*/tpu-yi")), "yi", copy_function=shutil.copyfile)
    (result,) = check(folder, fix=True, select=["gguf-token-type"])
    pieces = sentencepiece.SentencePieceProcessor("yi/tokenizer.model").encode("<|im_start|>", out_type=str)
    assert result.findings == result.fixed == [] and "<|im_start|>" in pieces
