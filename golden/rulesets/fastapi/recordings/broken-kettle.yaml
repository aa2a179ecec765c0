calls:
  - role: target
    draw: 0
    endpoint: openai
    method: POST
    path: /chat/completions
    query: {}
    request:
      model: smollm2-360m-instruct-q8
      stream: false
      messages:
        - role: system
          content: Give the number of the order to refund, as JSON.
        - role: user
          content: My kettle arrived broken. Please refund order 4471.
      max_tokens: 50
      response_format:
        type: json_schema
        json_schema:
          schema:
            properties:
              order:
                title: Order
                type: integer
            required:
              - order
            title: Claim
            type: object
            additionalProperties: false
          name: Claim
          strict: true
      temperature: 0
    status: 200
    response:
      choices:
        - finish_reason: stop
          index: 0
          message:
            role: assistant
            content: |-
              {
                "order": 4471
              }
      created: 1798273536
      model: smollm2-360m-instruct-q8
      system_fingerprint: b1-3c585b3
      object: chat.completion
      usage:
        completion_tokens: 13
        prompt_tokens: 40
        total_tokens: 53
        prompt_tokens_details:
          cached_tokens: 0
      id: chatcmpl-oChetlISk0PwaV1lFqo5hny8wMBh8KyO
      timings:
        cache_n: 0
        prompt_n: 40
        prompt_ms: 2087.203
        prompt_per_token_ms: 52.180075
        prompt_per_second: 19.164403270788707
        predicted_n: 13
        predicted_ms: 2937.411
        predicted_per_token_ms: 225.9546923076923
        predicted_per_second: 4.425666003157201
  - role: world
    draw: 0
    endpoint: http://127.0.0.1:8765
    method: POST
    path: /refunds
    query: {}
    request:
      order: 4471
    status: 201
    reply_headers:
      content-type: application/json
    response:
      order: 4471
      refunded: '19.90'
