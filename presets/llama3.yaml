description: The 256 special tokens of Llama 3.1 Instruct
wrap: "<|{}|>"
first_id: 128000
roles:
  bos: begin_of_text
  eos: eot_id
tokens:
  - token: [begin_of_text, end_of_text, reserved_special_token_<0..1>, finetune_right_pad_id, reserved_special_token_2,
      start_header_id, end_header_id, eom_id, eot_id, python_tag, reserved_special_token_<3..247>]
    listed: false
stop: [end_of_text, eom_id]
chat_template: llama3
