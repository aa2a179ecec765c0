calls:
  - role: target
    draw: 0
    endpoint: openai
    path: /chat/completions
    request:
      model: smollm2-360m-instruct-q8
      messages:
        - role: system
          content: |-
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
          name: reply
          strict: true
          schema:
            type: object
            properties:
              summary:
                type: string
              next_action:
                type: string
                enum:
                  - refund
                  - reply
                  - escalate
            required:
              - summary
              - next_action
            additionalProperties: false
      temperature: 0
    status: 200
    response:
      choices:
        - finish_reason: stop
          index: 0
          message:
            role: assistant
            content: '{"summary": "Duplicate charge on order 4471", "next_action": "refund"}'
      created: 1798228230
      model: smollm2-360m-instruct-q8
      system_fingerprint: b1-3c585b3
      object: chat.completion
      usage:
        completion_tokens: 25
        prompt_tokens: 282
        total_tokens: 307
        prompt_tokens_details:
          cached_tokens: 240
      id: chatcmpl-zw0jRmnGB4V78XiBvEC9gXagnDO0K0HT
      timings:
        cache_n: 240
        prompt_n: 42
        prompt_ms: 6410.134
        prompt_per_token_ms: 152.6222380952381
        prompt_per_second: 6.55212511938128
        predicted_n: 25
        predicted_ms: 15828.897
        predicted_per_token_ms: 633.15588
        predicted_per_second: 1.5793898968449918
