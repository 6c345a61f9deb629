description: Agent turn markers and 125 reserved slots, numbered from 150012
targets: [unified, legacy]
wrap: "<|{}|>"
first_id: 150012
roles:
  bos: begin_of_text
  eos: end_of_text
tokens:
  - token: [begin_of_text, end_of_text]
    listed: false
  - token: [system, user, assistant, observation, developer]
  - token: reserved_<150019..150143>
    id: 150019
as_objects: [bos, eos, list]
