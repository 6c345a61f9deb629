description: Fill-in-the-middle markers as Qwen spells them, for any base
tokens:
  - token: ["<|fim_prefix|>", "<|fim_middle|>", "<|fim_suffix|>", "<|fim_pad|>"]
    special: false
