"""The `goldentool` command."""

import atexit
import gc
import os
import sys

from goldentool.cli.boundary import guarded


def main() -> None:
    # Modules and fixtures stay alive, so the collector would walk them in vain, and again at exit.
    gc.set_threshold(200_000, 20, 20)
    atexit.register(gc.freeze)
    arguments = sys.argv[1:]
    words = [word for word in arguments if word != "--debug"]
    is_hook = len(words) > 1 and words[0] == "hook" and not {"-h", "--help"} & set(words)
    if os.environ.get("GOLDENTOOL_DEBUG", "") not in ("", "0") or (is_hook and words != arguments):
        from goldentool.cli.debug import show_log

        show_log()
    if is_hook:
        # A commit that touches no fixture must not pay for typer.
        from goldentool.cli.hook import run_hook

        sys.exit(guarded(lambda: run_hook(words[1], words[2:])))
    from goldentool.cli.app import run_app

    sys.exit(guarded(lambda: run_app(arguments)))


if __name__ == "__main__":
    main()
