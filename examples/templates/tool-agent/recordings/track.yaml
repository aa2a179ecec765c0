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
          content: Where is order 8812?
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
            content: '{"intent": "track", "order_id": "8812"}'
      created: 1798228069
      model: smollm2-360m-instruct-q8
      system_fingerprint: b1-3c585b3
      object: chat.completion
      usage:
        completion_tokens: 19
        prompt_tokens: 112
        total_tokens: 131
        prompt_tokens_details:
          cached_tokens: 97
      id: chatcmpl-hAU23AFdgQNfRzr34bKJZI7sOqDZS3Lx
      timings:
        cache_n: 97
        prompt_n: 15
        prompt_ms: 1326.188
        prompt_per_token_ms: 88.41253333333334
        prompt_per_second: 11.310613578165388
        predicted_n: 19
        predicted_ms: 2496.533
        predicted_per_token_ms: 131.39647368421052
        predicted_per_second: 7.610554316726437
