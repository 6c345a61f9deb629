description: Gemma's special tokens and turn markers
first_id: 256000
roles:
  bos: "<bos>"
  eos: "<eos>"
  unk: "<unk>"
  pad: "<pad>"
tokens:
  - token: ["<pad>", "<eos>", "<bos>", "<unk>"]
    id: 0
    listed: false
  - token: ["<start_of_turn>", "<end_of_turn>"]
    id: 106
stop: ["<end_of_turn>"]
chat_template: gemma
