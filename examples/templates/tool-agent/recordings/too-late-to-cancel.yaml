calls:
  - role: target
    draw: 0
    endpoint: openai
    method: POST
    path: /chat/completions
    request:
      model: smollm2-360m-instruct-q8
      temperature: 0
      messages:
        - role: system
          content: Say in JSON what the customer wants, and for which order.
        - role: user
          content: Where is order 1200?
        - role: assistant
          content: '{"intent": "track", "order_id": "1200"}'
        - role: user
          content: Please cancel order 3300.
        - role: assistant
          content: '{"intent": "cancel", "order_id": "3300"}'
        - role: user
          content: Cancel order 7730 now.
      response_format:
        type: json_schema
        json_schema:
          name: plan
          schema:
            type: object
            properties:
              intent:
                enum:
                  - track
                  - cancel
              order_id:
                type: string
            required:
              - intent
              - order_id
    status: 200
    response:
      choices:
        - finish_reason: stop
          index: 0
          message:
            role: assistant
            content: '{"intent": "cancel", "order_id": "7730"}'
      created: 1798228065
      model: smollm2-360m-instruct-q8
      system_fingerprint: b1-3c585b3
      object: chat.completion
      usage:
        completion_tokens: 19
        prompt_tokens: 113
        total_tokens: 132
        prompt_tokens_details:
          cached_tokens: 97
      id: chatcmpl-4SBU9Up1fNaFDpXHcdhn2QEVVymJbxv7
      timings:
        cache_n: 97
        prompt_n: 16
        prompt_ms: 2009.159
        prompt_per_token_ms: 125.5724375
        prompt_per_second: 7.963531009740891
        predicted_n: 19
        predicted_ms: 2597.631
        predicted_per_token_ms: 136.71742105263158
        predicted_per_second: 7.314356812033734
