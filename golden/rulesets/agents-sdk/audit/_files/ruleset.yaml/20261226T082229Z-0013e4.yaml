id: '20261226T082229Z-0013e4'
subject: golden/rulesets/agents-sdk/ruleset.yaml
action: create
rationale: Guard the refund agent on the OpenAI Agents SDK.
author: Goldentool maintainers <maintainers@users.noreply.goldentool.example>
time: '2026-12-26T08:22:29Z'
version: 1
parents: []
before: null
after: sha256:d1e2d3c03749eab3aa1681c62cc16d95fadf119b53d949324f70d3769ecd6bde
changed:
  - target
  - network
