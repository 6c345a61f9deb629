"""Settings as people mistype them never crash a rule or a fix."""

import pytest

from migrator import check
from tests import folders as f
from tests.rules.settings_cases import CUT, PADDED, bert_model, llama_model

ODD = [None, "text", -1, 1.5, True, [], ["a"], {}, {"factor": "a", "type": [], "AutoTokenizer": 1}]
KEYS = {
    "config.json": """architectures model_type auto_map vocab_size pad_token_id max_position_embeddings rope_scaling
        type_vocab_size text_config is_encoder_decoder decoder_start_token_id""",
    f.CONFIG: "model_max_length model_input_names auto_map sp_model_kwargs do_lower_case padding_side",
    f.TOKENIZER: "truncation padding post_processor decoder normalizer pre_tokenizer",
    "sentence_bert_config.json": "max_seq_length",
}
BASES = [f.bert(files=bert_model()), f.generic(files=llama_model(), truncation=CUT, padding=PADDED)]


@pytest.mark.parametrize(("file", "key"), [(file, key) for file, keys in KEYS.items() for key in keys.split()])
def test_an_odd_value_is_no_internal_error(file, key, make):
    folders = [make(base | {file: base.get(file, {}) | {key: value}}) for base in BASES for value in ODD]
    results = check(folders, fix=True, check=True)
    assert len(results) == len(folders)
    assert [result.message for result in results if result.cause == "internal error"] == []
