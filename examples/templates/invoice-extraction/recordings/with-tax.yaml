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
                Supplier: Sample Tools GmbH
                Invoice number: R-7781
                Date: 2026-04-02

                Drill           EUR 80.00
                Drill bits      EUR 20.00
                Subtotal        EUR 100.00
                VAT 19%         EUR 19.00

                Total: EUR 119.00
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
                "invoice_number": "R-7781",
                "supplier": "Sample Tools GmbH",
                "date": "2026-04-02",
                "currency": "EUR",
                "total": 119.00
              }
      created: 1798228055
      model: smollm2-360m-instruct-q8
      system_fingerprint: b1-3c585b3
      object: chat.completion
      usage:
        completion_tokens: 66
        prompt_tokens: 163
        total_tokens: 229
        prompt_tokens_details:
          cached_tokens: 33
      id: chatcmpl-rBOd1GFCzP5YzxIPcj8O0F1SKd8ng1e7
      timings:
        cache_n: 33
        prompt_n: 130
        prompt_ms: 2622.152
        prompt_per_token_ms: 20.1704
        prompt_per_second: 49.57759885773212
        predicted_n: 66
        predicted_ms: 14248.715
        predicted_per_token_ms: 215.88962121212123
        predicted_per_second: 4.6319966396969825
