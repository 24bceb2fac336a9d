- id: plan-panel
  name: Plan Panel
  description: Reviews the plans in a commit, and stops it while a design flaw stands.
  entry: plan-panel pre-commit --
  language: python
  types: [text]
  stages: [pre-commit, manual]
  minimum_pre_commit_version: 3.2.0
  require_serial: true  # a plan can be several files
  verbose: true  # warnings, and a plan that was not reviewed, stop no commit but must be seen
