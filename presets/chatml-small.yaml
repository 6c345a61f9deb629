description: A small ChatML config whose 18 tokens open the vocabulary
wrap: "<|{}|>"
first_id: 0
roles:
  bos: bos
  eos: im_end
  pad: pad
  unk: unk
tokens:
  - token: [endoftext, pad, unk, bos, eos]
    listed: false
  - token: [im_start, im_end, im_sep]
  - special_<0..9>
config:
  tokenizer_class: PreTrainedTokenizerFast
  clean_up_tokenization_spaces: false
  extra_special_tokens: {}
  max_length: 2048
  model_input_names: [input_ids, attention_mask]
  model_max_length: 8192
  return_token_type_ids: false
  stride: 0
  truncation_side: right
  truncation_strategy: longest_first
