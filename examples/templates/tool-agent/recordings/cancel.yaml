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
          content: Please cancel order 4471.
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
            content: '{"intent": "cancel", "order_id": "4471"}'
      created: 1798228060
      model: smollm2-360m-instruct-q8
      system_fingerprint: b1-3c585b3
      object: chat.completion
      usage:
        completion_tokens: 19
        prompt_tokens: 112
        total_tokens: 131
        prompt_tokens_details:
          cached_tokens: 0
      id: chatcmpl-vHX0DeBQAZ5auMSiTRQ7dlxeGH7sS88a
      timings:
        cache_n: 0
        prompt_n: 112
        prompt_ms: 2331.672
        prompt_per_token_ms: 20.8185
        prompt_per_second: 48.03420035064966
        predicted_n: 19
        predicted_ms: 2556.592
        predicted_per_token_ms: 134.55747368421052
        predicted_per_second: 7.4317685418713655
