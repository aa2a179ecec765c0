"""The `goldentool` command."""

import sys


def main() -> None:
    from goldentool.cli.boundary import guarded

    arguments = sys.argv[1:]
    if len(arguments) > 1 and arguments[0] == "hook" and "--help" not in arguments:
        # A commit that touches no fixture must not pay for typer.
        from goldentool.cli.hook import run_hook

        sys.exit(guarded(lambda: run_hook(arguments[1], arguments[2:])))
    from goldentool.cli.app import run_app

    sys.exit(guarded(lambda: run_app(arguments)))


if __name__ == "__main__":
    main()
