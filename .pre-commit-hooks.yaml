- id: compound-memory
  name: compound-memory check
  description: Fails if the project's memory has errors. Add `--strict` to `args` to fail on warnings too.
  entry: compound-memory check
  language: python
  pass_filenames: false
  always_run: true
