"""The audit rule, for the hooks, `verify` and the editor. Nothing here runs code from the judged tree."""
