id: '20261226T082741Z-14fb15'
subject: pydantic-ai/broken-kettle
action: create
rationale: A plain refund, recorded from the scripted model and the example shop.
author: Goldentool maintainers <maintainers@users.noreply.goldentool.example>
time: '2026-12-26T08:27:41Z'
version: 1
parents: []
before: null
after: sha256:e3dec6c2402bd6e35973794dc3f28b609d5f9f71a7da613a197656f20bdd0165
changed:
  - input
  - expect
  - recording
