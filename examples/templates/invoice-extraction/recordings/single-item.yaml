calls:
  - role: target
    draw: 0
    endpoint: openai
    path: /chat/completions
    request:
      model: smollm2-360m-instruct-q8
      messages:
        - role: user
          content:
            - type: text
              text: |
                invoice.txt:
                Supplier: Example Paper Ltd
                Invoice number: INV-1042
                Date: 2026-03-12

                Printer paper, 10 boxes    GBP 240.00

                Total: GBP 240.00
            - type: text
              text: Read the invoice below. Answer in JSON with its invoice_number, supplier, date (YYYY-MM-DD), currency and total.
      response_format:
        type: json_schema
        json_schema:
          name: reply
          strict: true
          schema:
            type: object
            properties:
              invoice_number:
                type: string
              supplier:
                type: string
              date:
                type: string
              currency:
                type: string
                enum:
                  - EUR
                  - GBP
                  - USD
              total:
                type: number
            required:
              - invoice_number
              - supplier
              - date
              - currency
              - total
            additionalProperties: false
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
                "invoice_number": "INV-1042",
                "supplier": "Example Paper Ltd",
                "date": "2026-03-12",
                "currency": "GBP",
                "total": 240.00
              }
      created: 1798228038
      model: smollm2-360m-instruct-q8
      system_fingerprint: b1-3c585b3
      object: chat.completion
      usage:
        completion_tokens: 65
        prompt_tokens: 132
        total_tokens: 197
        prompt_tokens_details:
          cached_tokens: 24
      id: chatcmpl-OQ077SO7hP43QOZdXM2UZltwSwEbZAPt
      timings:
        cache_n: 24
        prompt_n: 108
        prompt_ms: 3348.385
        prompt_per_token_ms: 31.003564814814816
        prompt_per_second: 32.25435545792972
        predicted_n: 65
        predicted_ms: 11681.672
        predicted_per_token_ms: 179.71803076923078
        predicted_per_second: 5.56427196380792
