description: Turn markers and 123 spare tokens, as a legacy map
targets: [legacy]
wrap: "<|{}_TOKEN|>"
roles:
  bos: "<s>"
  eos: END_OF_TURN
  unk: "<unk>"
tokens:
  - token: [START_OF_TURN, END_OF_TURN, USER, CHATBOT, SYSTEM]
  - EXTRA_<5..127>
as_objects: [bos, unk]
