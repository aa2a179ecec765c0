# A fixture's documents go with the prompt: text as text, PDFs and pictures as attachments.
# After a change of target, prompt or model: goldentool justify, then goldentool record --again.
version: 1
description: Read an invoice, and give its number, supplier, date and total.
template: true
target:
  prompt:
    file: prompt.md
    model: smollm2-360m-instruct-q8
    schema: invoice.schema.json
    settings: {temperature: 0}
contract:
  output: invoice.schema.json
compare:
  $.supplier: normalized
  $.total: {within: 0.005}
checks:
  - name: the date is in ISO form
    matches: {path: '$.date', pattern: '^\d{4}-\d\d-\d\d$'}
