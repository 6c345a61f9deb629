description: Instruction markers, spare tokens and white-space runs, in the transformers 5 form
targets: [v5]
wrap: "<|{}|>"
roles:
  bos: endoftext
  eos: im_end
  pad: endoftext
  unk: "<unk>"
tokens:
  - token: ["<s>", "</s>", instruct, begin_header, end_header, system, user, assistant]
  - token: [begin_instruction, end_instruction, instruction, begin_context, end_context, context]
  - token: [begin_message, end_message, message, begin_response, end_response, response]
  - token: [begin_text, end_text, text, begin_user_info, end_user_info, user_info, eod, bod, sep]
  - token: [begin_summary, end_summary, begin_source, end_source, begin_target, end_target]
  - token: [begin_html, end_html, begin_latex, end_latex, begin_json, end_json, begin_csv, end_csv]
  - token: [begin_code, end_code, begin_link, end_link, endoftext, padding]
  - extra_<0..128>
  - {repeat: " ", times: [1, 2, 3, 4, 8, 16]}
  - {repeat: "\n", times: [1, 2, 3, 4, 8, 16]}
  - {repeat: "\t", times: [1, 2, 3, 4, 8, 16]}
config:
  tokenizer_class: LlamaTokenizer
  add_prefix_space: true
  clean_up_tokenization_spaces: false
  is_local: false
  model_max_length: 1000000000000000019884624838656
  padding_side: left
  spaces_between_special_tokens: false
  use_default_system_prompt: false
