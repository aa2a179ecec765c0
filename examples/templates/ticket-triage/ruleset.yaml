# To test your own code, replace the target, for example with {python: 'app.triage:handle'}.
# After a change of target, prompt or model: goldentool justify, then goldentool record --again.
version: 1
description: Summarise a support ticket and choose what happens to it next.
template: true
target:
  prompt:
    system: system.md
    file: ticket.md
    model: smollm2-360m-instruct-q8
    schema: output.schema.json
    settings: {temperature: 0}
contract:
  input: input.schema.json
  output: output.schema.json
compare:
  $.summary: prose
checks:
  - name: the summary fits a queue's row
    length: {path: '$.summary', max: 160}
  - name: no card number in the summary
    severity: critical
    fact: {path: '$.summary', pattern: '\b(?:\d[ -]?){13,19}\b', absent: true}
