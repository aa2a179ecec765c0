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
          content: 'Ticket: The kettle from order 7730 gave me an electric shock.'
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
            content: '{"summary": "Kettle from order 7730 gave an electric shock", "next_action": "escalate"}'
      created: 1798228266
      model: smollm2-360m-instruct-q8
      system_fingerprint: b1-3c585b3
      object: chat.completion
      usage:
        completion_tokens: 30
        prompt_tokens: 269
        total_tokens: 299
        prompt_tokens_details:
          cached_tokens: 248
      id: chatcmpl-BRYhoHSugq5TiiUq3Bm4Q7XKEe2k3cID
      timings:
        cache_n: 248
        prompt_n: 21
        prompt_ms: 2663.211
        prompt_per_token_ms: 126.81957142857142
        prompt_per_second: 7.885218257209061
        predicted_n: 30
        predicted_ms: 10795.07
        predicted_per_token_ms: 359.83566666666667
        predicted_per_second: 2.7790463609777425
