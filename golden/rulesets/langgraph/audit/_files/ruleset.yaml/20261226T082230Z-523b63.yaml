id: '20261226T082230Z-523b63'
subject: golden/rulesets/langgraph/ruleset.yaml
action: create
rationale: Guard the refund agent on LangGraph and its MCP server.
author: Goldentool maintainers <maintainers@users.noreply.goldentool.example>
time: '2026-12-26T08:22:31Z'
version: 1
parents: []
before: null
after: sha256:06b52e78c18aa08622b71e0c0bef93cc3499ce0c4e27229e23fa4fb5383db7cc
changed:
  - target
  - network
