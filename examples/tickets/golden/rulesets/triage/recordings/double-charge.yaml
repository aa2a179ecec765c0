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
          content: |
            You route support tickets. Write a short summary that keeps the order number, and choose the next action:
            refund for a wrong charge, reply for a question, escalate for a danger or a legal threat.

            Ticket: You billed me two times for order 1200.
            {"summary": "Duplicate charge on order 1200", "next_action": "refund"}

            Ticket: When will order 3300 arrive? It is late.
            {"summary": "Customer asks when order 3300 will arrive", "next_action": "reply"}

            Ticket: The lamp from order 5600 gave me an electric shock.
            {"summary": "Lamp from order 5600 gave an electric shock", "next_action": "escalate"}

            Ticket: I was charged twice for order 2900 on 3 May, GBP 12.00 each time.
            {"summary": "Duplicate charge on order 2900", "next_action": "refund"}
        - role: user
          content: 'Ticket: I was charged twice for order 4471 on 12 March, GBP 38.50 each time.'
      response_format:
        type: json_schema
        json_schema:
          name: triage
          schema:
            type: object
            properties:
              summary:
                type: string
              next_action:
                enum:
                  - refund
                  - reply
                  - escalate
            required:
              - summary
              - next_action
    status: 200
    response:
      choices:
        - finish_reason: stop
          index: 0
          message:
            role: assistant
            content: '{"summary": "Duplicate charge on order 4471", "next_action": "refund"}'
      created: 1798228182
      model: smollm2-360m-instruct-q8
      system_fingerprint: b1-3c585b3
      object: chat.completion
      usage:
        completion_tokens: 25
        prompt_tokens: 283
        total_tokens: 308
        prompt_tokens_details:
          cached_tokens: 183
      id: chatcmpl-jFpJ28JmuJgCZrU5KOlWv9UgtYubmtUw
      timings:
        cache_n: 183
        prompt_n: 100
        prompt_ms: 4076.015
        prompt_per_token_ms: 40.760149999999996
        prompt_per_second: 24.53376643609015
        predicted_n: 25
        predicted_ms: 20970.329
        predicted_per_token_ms: 838.81316
        predicted_per_second: 1.1921605998646945
