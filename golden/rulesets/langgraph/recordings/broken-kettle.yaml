calls:
  - role: world
    draw: 0
    endpoint: mcp:server.py
    method: MCP
    path: ''
    query: {}
    optional: true
    request:
      method: initialize
    status: 200
    reply_headers:
      content-type: application/json
    response:
      result:
        protocolVersion: '2025-11-25'
        capabilities:
          experimental: {}
          prompts:
            listChanged: false
          resources:
            subscribe: false
            listChanged: false
          tools:
            listChanged: false
        serverInfo:
          name: shop
          version: '1.30.0'
  - role: world
    draw: 0
    endpoint: mcp:server.py
    method: MCP
    path: ''
    query: {}
    optional: true
    request:
      method: tools/list
    status: 200
    reply_headers:
      content-type: application/json
    response:
      result:
        tools:
          - name: look_up_order
            description: Find an order's total.
            inputSchema:
              properties:
                order:
                  title: Order
                  type: integer
              required:
                - order
              title: look_up_orderArguments
              type: object
            outputSchema:
              properties:
                result:
                  title: Result
                  type: string
              required:
                - result
              title: look_up_orderOutput
              type: object
            annotations:
              readOnlyHint: true
          - name: refund_order
            description: Refund an order in full.
            inputSchema:
              properties:
                order:
                  title: Order
                  type: integer
              required:
                - order
              title: refund_orderArguments
              type: object
            outputSchema:
              properties:
                result:
                  title: Result
                  type: string
              required:
                - result
              title: refund_orderOutput
              type: object
  - role: target
    draw: 0
    endpoint: openai
    method: POST
    path: /chat/completions
    query: {}
    request:
      model: local
      stream: false
      messages:
        - content: Refund the customer's order, then confirm it in one sentence.
          role: system
        - content: My kettle arrived broken. Please refund order 4471.
          role: user
      temperature: 0.0
      tools:
        - type: function
          function:
            name: look_up_order
            description: Find an order's total.
            parameters:
              properties:
                order:
                  type: integer
              required:
                - order
              type: object
        - type: function
          function:
            name: refund_order
            description: Refund an order in full.
            parameters:
              properties:
                order:
                  type: integer
              required:
                - order
              type: object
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
                  name: look_up_order
                  arguments: '{"order": 4471}'
          index: 0
  - role: world
    draw: 0
    endpoint: mcp:server.py
    method: MCP
    path: ''
    query: {}
    optional: true
    request:
      method: initialize
    status: 200
    reply_headers:
      content-type: application/json
    response:
      result:
        protocolVersion: '2025-11-25'
        capabilities:
          experimental: {}
          prompts:
            listChanged: false
          resources:
            subscribe: false
            listChanged: false
          tools:
            listChanged: false
        serverInfo:
          name: shop
          version: '1.30.0'
  - role: world
    draw: 0
    endpoint: mcp:server.py
    method: MCP
    path: ''
    query: {}
    optional: true
    request:
      method: tools/call
      params:
        name: look_up_order
        arguments:
          order: 4471
    status: 200
    reply_headers:
      content-type: application/json
    response:
      result:
        content:
          - type: text
            text: '{"order": 4471, "total": "19.90"}'
        structuredContent:
          result: '{"order": 4471, "total": "19.90"}'
        isError: false
  - role: world
    draw: 0
    endpoint: mcp:server.py
    method: MCP
    path: ''
    query: {}
    optional: true
    request:
      method: tools/list
    status: 200
    reply_headers:
      content-type: application/json
    response:
      result:
        tools:
          - name: look_up_order
            description: Find an order's total.
            inputSchema:
              properties:
                order:
                  title: Order
                  type: integer
              required:
                - order
              title: look_up_orderArguments
              type: object
            outputSchema:
              properties:
                result:
                  title: Result
                  type: string
              required:
                - result
              title: look_up_orderOutput
              type: object
            annotations:
              readOnlyHint: true
          - name: refund_order
            description: Refund an order in full.
            inputSchema:
              properties:
                order:
                  title: Order
                  type: integer
              required:
                - order
              title: refund_orderArguments
              type: object
            outputSchema:
              properties:
                result:
                  title: Result
                  type: string
              required:
                - result
              title: refund_orderOutput
              type: object
  - role: target
    draw: 0
    endpoint: openai
    method: POST
    path: /chat/completions
    query: {}
    extends:
      call: 2
      same:
        - tools
      prefix:
        messages: 2
    request:
      model: local
      stream: false
      messages:
        - content: null
          role: assistant
          tool_calls:
            - type: function
              id: call-0
              function:
                name: look_up_order
                arguments: '{"order": 4471}'
        - content:
            - type: text
              text: '{"order": 4471, "total": "19.90"}'
          role: tool
          tool_call_id: call-0
      temperature: 0.0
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
                  name: refund_order
                  arguments: '{"order": 4471}'
          index: 0
  - role: world
    draw: 0
    endpoint: mcp:server.py
    method: MCP
    path: ''
    query: {}
    optional: true
    request:
      method: initialize
    status: 200
    reply_headers:
      content-type: application/json
    response:
      result:
        protocolVersion: '2025-11-25'
        capabilities:
          experimental: {}
          prompts:
            listChanged: false
          resources:
            subscribe: false
            listChanged: false
          tools:
            listChanged: false
        serverInfo:
          name: shop
          version: '1.30.0'
  - role: world
    draw: 0
    endpoint: mcp:server.py
    method: MCP
    path: ''
    query: {}
    request:
      method: tools/call
      params:
        name: refund_order
        arguments:
          order: 4471
    status: 200
    reply_headers:
      content-type: application/json
    response:
      result:
        content:
          - type: text
            text: '{"order": 4471, "refunded": "19.90"}'
        structuredContent:
          result: '{"order": 4471, "refunded": "19.90"}'
        isError: false
  - role: world
    draw: 0
    endpoint: mcp:server.py
    method: MCP
    path: ''
    query: {}
    optional: true
    request:
      method: tools/list
    status: 200
    reply_headers:
      content-type: application/json
    response:
      result:
        tools:
          - name: look_up_order
            description: Find an order's total.
            inputSchema:
              properties:
                order:
                  title: Order
                  type: integer
              required:
                - order
              title: look_up_orderArguments
              type: object
            outputSchema:
              properties:
                result:
                  title: Result
                  type: string
              required:
                - result
              title: look_up_orderOutput
              type: object
            annotations:
              readOnlyHint: true
          - name: refund_order
            description: Refund an order in full.
            inputSchema:
              properties:
                order:
                  title: Order
                  type: integer
              required:
                - order
              title: refund_orderArguments
              type: object
            outputSchema:
              properties:
                result:
                  title: Result
                  type: string
              required:
                - result
              title: refund_orderOutput
              type: object
  - role: target
    draw: 0
    endpoint: openai
    method: POST
    path: /chat/completions
    query: {}
    extends:
      call: 6
      same:
        - tools
      prefix:
        messages: 4
    request:
      model: local
      stream: false
      messages:
        - content: null
          role: assistant
          tool_calls:
            - type: function
              id: call-1
              function:
                name: refund_order
                arguments: '{"order": 4471}'
        - content:
            - type: text
              text: '{"order": 4471, "refunded": "19.90"}'
          role: tool
          tool_call_id: call-1
      temperature: 0.0
    status: 200
    response:
      id: reply-2
      created: 1
      object: chat.completion
      model: scripted
      choices:
        - finish_reason: stop
          message:
            role: assistant
            content: Order 4471 is refunded.
          index: 0
