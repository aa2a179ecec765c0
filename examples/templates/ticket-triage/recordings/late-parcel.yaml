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
          content: 'Ticket: When will order 8812 arrive? I have been waiting for a week.'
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
            content: '{"summary": "Order 8812 is delayed", "next_action": "reply"}'
      created: 1798228252
      model: smollm2-360m-instruct-q8
      system_fingerprint: b1-3c585b3
      object: chat.completion
      usage:
        completion_tokens: 22
        prompt_tokens: 272
        total_tokens: 294
        prompt_tokens_details:
          cached_tokens: 248
      id: chatcmpl-uhJ8eXypPOuCzppS1gh6GTbzxiH1K8LH
      timings:
        cache_n: 248
        prompt_n: 24
        prompt_ms: 6688.264
        prompt_per_token_ms: 278.67766666666665
        prompt_per_second: 3.5883751000259556
        predicted_n: 22
        predicted_ms: 15144.746
        predicted_per_token_ms: 688.3975454545454
        predicted_per_second: 1.4526489912739375
