id: '20261226T082527Z-253c81'
subject: langgraph/broken-kettle
action: create
rationale: A plain refund, recorded from the scripted model and the example shop.
author: Goldentool maintainers <maintainers@users.noreply.goldentool.example>
time: '2026-12-26T08:25:27Z'
version: 1
parents: []
before: null
after: sha256:0effe867f4c0cb21b75d817f8efc322d06ba7fa5bc8705487b1db1ad1a469f88
changed:
  - input
  - expect
  - recording
