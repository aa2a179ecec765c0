"""The debug log, for code that the hooks load."""

import sys


def debug(module: str, message: str, *values: object) -> None:
    """A hook cannot afford `logging`, and until someone imports it nobody is listening."""
    if logging := sys.modules.get("logging"):
        logging.getLogger(module).debug(message, *values)
