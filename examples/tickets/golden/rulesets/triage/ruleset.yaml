version: 1
target: {python: 'app.triage:handle'}
network: {mode: sealed}
contract:
  output: /app/schemas/triage.json
failure_codes:
  EMPTY_TICKET: The ticket has no text.
compare:
  $.summary: prose
