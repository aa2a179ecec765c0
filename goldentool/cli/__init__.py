"""The command line: parse the arguments, call one workflow, render the result."""
