# A chat release on the small tokenizer beside this file: tokmig generate examples/chat.yaml
extends: chatml
base: legacy
wrap: "<|{}|>"
tokens:
  - token: ["<think>", "</think>"]
    special: false
  - token: reserved_<0..15>
    id: 272
fill: "<|unused_{id}|>"
