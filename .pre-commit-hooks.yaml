- id: goldentool
  name: goldentool
  description: Rejects a change to a golden fixture that has no rationale, and warns of contract drift.
  entry: goldentool hook pre-commit
  language: python
  # pre-commit passes no deleted file, and hides the output of a hook that passes.
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: 3.2.0
