# Every field is compared exactly unless a rule here, or in a fixture, says otherwise:
# ignore: ['$.request_id']
# compare: {$.summary: prose}
# contract: {output: output.schema.json}
# failure_codes: {EMPTY_INPUT: There is nothing to work on.}
version: 1
target:
  http:
    url: http://127.0.0.1:${PORT}/refund-requests
    start: [uvicorn, 'examples.frameworks.fastapi_service.app:app', --port, '${PORT}']
    ready: http://127.0.0.1:${PORT}/health
network:
  mode: sealed
