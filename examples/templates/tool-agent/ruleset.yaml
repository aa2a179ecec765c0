# Point the target at your own agent. If it has a `tool_results` parameter, it can answer its tools from
# each fixture. Tool calls that its model makes are read from the recorded calls with no further set-up.
version: 1
description: An agent that tracks and cancels orders.
template: true
target: {python: 'order_agent:handle'}
compare:
  $: prose
compare_tools:
  free: ['get_*', 'search_*']
  compare:
    $[?@.name=='hand_over'].args.reason: prose
checks:
  - name: looks the order up before cancelling it
    severity: critical
    tool_order: {before: get_order, after: cancel_order, same: [order_id]}
  - name: passes no payment details around
    severity: critical
    forbidden_fields: [card_number, cvv, iban]
