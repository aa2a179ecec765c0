calls:
  - role: target
    draw: 0
    endpoint: http://127.0.0.1:8080
    method: POST
    path: /v1/chat/completions
    query: {}
    request:
      model: local
      stream: false
      messages:
        - role: system
          content: Refund the customer's order, then report what you did.
        - role: user
          content: My kettle arrived broken. Please refund order 4471.
      temperature: 0
      tool_choice: required
      tools:
        - type: function
          function:
            name: refund_order
            description: Refund an order in full.
            parameters:
              additionalProperties: false
              properties:
                order:
                  type: integer
              required:
                - order
              type: object
            strict: true
        - type: function
          function:
            name: final_result
            description: The final response which ends this conversation
            parameters:
              properties:
                order:
                  type: integer
                refunded:
                  type: boolean
              required:
                - order
                - refunded
              type: object
              additionalProperties: false
            strict: true
    status: 200
    response:
      id: reply-0
      created: 1
      object: chat.completion
      model: scripted
      choices:
        - finish_reason: tool_calls
          message:
            role: assistant
            content: null
            tool_calls:
              - id: call-0
                type: function
                function:
                  name: refund_order
                  arguments: '{"order": 4471}'
          index: 0
  - role: world
    draw: 0
    endpoint: http://127.0.0.1:8765
    method: POST
    path: /refunds
    query: {}
    request:
      order: 4471
    status: 201
    reply_headers:
      content-type: application/json
    response:
      order: 4471
      refunded: '19.90'
  - role: target
    draw: 0
    endpoint: http://127.0.0.1:8080
    method: POST
    path: /v1/chat/completions
    query: {}
    extends:
      call: 0
      same:
        - tools
      prefix:
        messages: 2
    request:
      model: local
      stream: false
      messages:
        - role: assistant
          content: null
          tool_calls:
            - id: call-0
              type: function
              function:
                name: refund_order
                arguments: '{"order":4471}'
        - role: tool
          tool_call_id: call-0
          content: '{"order":4471,"refunded":"19.90"}'
      temperature: 0
      tool_choice: required
    status: 200
    response:
      id: reply-1
      created: 1
      object: chat.completion
      model: scripted
      choices:
        - finish_reason: tool_calls
          message:
            role: assistant
            content: null
            tool_calls:
              - id: call-1
                type: function
                function:
                  name: final_result
                  arguments: '{"order": 4471, "refunded": true}'
          index: 0
