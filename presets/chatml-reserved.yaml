description: ChatML and fill-in-the-middle markers with 256 reserved slots, as a legacy map
targets: [legacy]
wrap: "<|{}|>"
roles:
  bos: bos
  eos: eos
  pad: pad
tokens:
  - token: [im_start, im_end, fim_prefix, fim_middle, fim_suffix]
  - reserved_<0..255>
