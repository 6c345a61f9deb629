- id: tokmig-check
  name: tokmig check
  description: Find what makes a released tokenizer fail
  entry: tokmig check
  language: python
  files: (^|/)(tokenizer(_config)?\.json|special_tokens_map\.json|added_tokens\.json|chat_template\.(jinja|json))$
  require_serial: true
