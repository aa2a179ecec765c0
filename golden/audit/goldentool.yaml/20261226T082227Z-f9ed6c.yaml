id: '20261226T082227Z-f9ed6c'
subject: golden/goldentool.yaml
action: create
rationale: Guard the framework examples with goldentool itself.
author: Goldentool maintainers <maintainers@users.noreply.goldentool.example>
time: '2026-12-26T08:22:27Z'
version: null
parents: []
before: null
after: sha256:211c65afb4eec035e3f7fb16c57c6b1a491370059ab885e60fce027477636618
changed:
  - format
  - main_branch
