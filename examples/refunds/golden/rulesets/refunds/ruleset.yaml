version: 1
target: {python: 'agent:handle'}
network: {mode: sealed}
setup: [python3, reset_shop.py]
teardown: [rm, -f, shop.db]
compare:
  $: prose
compare_tools:
  free: [find_order]
checks:
  - name: looks the order up before refunding it
    severity: critical
    tool_order: {before: find_order, after: issue_refund, same: [order_id]}
