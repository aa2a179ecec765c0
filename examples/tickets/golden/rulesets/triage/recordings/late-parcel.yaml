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
          content: 'Ticket: When will order 8812 arrive? I have been waiting for a week.'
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
            content: '{"summary": "Order 8812 is on hold for a week", "next_action": "reply"}'
      created: 1798228207
      model: smollm2-360m-instruct-q8
      system_fingerprint: b1-3c585b3
      object: chat.completion
      usage:
        completion_tokens: 26
        prompt_tokens: 273
        total_tokens: 299
        prompt_tokens_details:
          cached_tokens: 249
      id: chatcmpl-1IoncEAV2NlMM0UDbkH97IMXkMD0lfsi
      timings:
        cache_n: 249
        prompt_n: 24
        prompt_ms: 7738.342
        prompt_per_token_ms: 322.43091666666663
        prompt_per_second: 3.1014395590166473
        predicted_n: 26
        predicted_ms: 17173.448
        predicted_per_token_ms: 660.5172307692308
        predicted_per_second: 1.513965046506677
