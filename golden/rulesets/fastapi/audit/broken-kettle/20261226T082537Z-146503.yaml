id: '20261226T082537Z-146503'
subject: fastapi/broken-kettle
action: create
rationale: A plain refund, recorded from SmolLM2-360M-Instruct and the example shop.
author: Goldentool maintainers <maintainers@users.noreply.goldentool.example>
time: '2026-12-26T08:25:37Z'
version: 1
parents: []
before: null
after: sha256:249873248f4584e7c87c364b8d35d0257926645622f90efd03b38612b9b892ac
changed:
  - input
  - expect
  - recording
