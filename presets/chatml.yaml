description: The two ChatML markers and their chat template, for any base
roles:
  eos: "<|im_end|>"
tokens:
  - token: ["<|im_start|>", "<|im_end|>"]
chat_template: chatml
