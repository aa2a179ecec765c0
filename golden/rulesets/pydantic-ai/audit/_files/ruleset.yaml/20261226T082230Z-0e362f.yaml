id: '20261226T082230Z-0e362f'
subject: golden/rulesets/pydantic-ai/ruleset.yaml
action: create
rationale: Guard the refund agent on pydantic-ai.
author: Goldentool maintainers <maintainers@users.noreply.goldentool.example>
time: '2026-12-26T08:22:30Z'
version: 1
parents: []
before: null
after: sha256:d4b61d0d921b4cc22548ac67341b3a61a13212cce0c673a0310963ded91127a5
changed:
  - target
  - network
