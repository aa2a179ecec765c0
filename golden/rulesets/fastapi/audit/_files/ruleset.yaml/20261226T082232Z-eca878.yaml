id: '20261226T082232Z-eca878'
subject: golden/rulesets/fastapi/ruleset.yaml
action: create
rationale: Guard the refund service on FastAPI.
author: Goldentool maintainers <maintainers@users.noreply.goldentool.example>
time: '2026-12-26T08:22:32Z'
version: 1
parents: []
before: null
after: sha256:91ba1b078891df5341cd798bed25f93bc505bdff05bd582e90ae3546a8d5431c
changed:
  - target
  - network
