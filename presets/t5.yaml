description: T5's special tokens and 100 sentinels, whose ids count downwards
first_id: 32000
roles:
  pad: {token: "<pad>", id: 0}
  eos: {token: "</s>", id: 1}
  unk: {token: "<unk>", id: 2}
tokens:
  - "<extra_id_<99..0>>"
list_order:
  - "<extra_id_<0..99>>"
