description: The three special tokens of Mistral 7B Instruct, whose [INST] markers are plain text
first_id: 0
roles:
  bos: "<s>"
  eos: "</s>"
  unk: "<unk>"
tokens:
  - token: ["<unk>", "<s>", "</s>"]
    listed: false
chat_template: mistral
