- id: tokmig-check
  name: tokmig check
  description: Find what makes a released tokenizer fail
  entry: tokmig check --changed
  language: python
  # Wider than need be: --changed passes over the files that belong to no tokenizer.
  files: \.(json|txt|jinja|model(\.v\w+)?|spm|tiktoken|codes|tokenizer|safetensors)$|(^|/)(tokeniz|configuration_)[^/]*\.py$
  require_serial: true
