"""The command line: parse the arguments, call one feature, render the result."""
