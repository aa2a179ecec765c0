"""Making an output: by a function, a command, an endpoint, a prompt or a plug-in."""
