id: '20261226T082234Z-8810bd'
subject: golden/rulesets/fastapi/ruleset.yaml
action: edit
rationale: Start the service inside the seal.
author: Goldentool maintainers <maintainers@users.noreply.goldentool.example>
time: '2026-12-26T08:22:34Z'
version: 1
parents:
  - '20261226T082232Z-eca878'
before: sha256:91ba1b078891df5341cd798bed25f93bc505bdff05bd582e90ae3546a8d5431c
after: sha256:fee397c5dfc773cfab489250f124e3a24463cdefc0a931c0cbd3604c977b820a
changed:
  - target.http.start
  - target.http.ready
