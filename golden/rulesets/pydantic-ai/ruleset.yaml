# Every field is compared exactly unless a rule here, or in a fixture, says otherwise:
# ignore: ['$.request_id']
# compare: {$.summary: prose}
# contract: {output: output.schema.json}
# failure_codes: {EMPTY_INPUT: There is nothing to work on.}
version: 1
target:
  python: examples.frameworks.pydantic_agent.app:handle
network:
  mode: sealed
