description: BERT's five special tokens, at their ids in the uncased vocabulary
first_id: 30522
roles:
  pad: {token: "[PAD]", id: 0}
  unk: {token: "[UNK]", id: 100}
  cls: {token: "[CLS]", id: 101}
  sep: {token: "[SEP]", id: 102}
  mask: {token: "[MASK]", id: 103}
