id: '20261226T082503Z-d4764e'
subject: agents-sdk/broken-kettle
action: create
rationale: A plain refund, recorded from the scripted model and the example shop.
author: Goldentool maintainers <maintainers@users.noreply.goldentool.example>
time: '2026-12-26T08:25:03Z'
version: 1
parents: []
before: null
after: sha256:3c815587141fdc050929254877df927ada1c9bf6bc22f8a5b7819ba6997f69c9
changed:
  - input
  - expect
  - recording
