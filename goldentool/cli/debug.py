"""The log that `--debug` shows. Nothing else configures logging."""

import logging
import traceback

from goldentool.core.plain import indented

_log = logging.getLogger(__name__)


class _SafeFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return indented(super().format(record), 7)


def show_log(wanted: bool = True) -> None:
    if wanted:
        handler, logger = logging.StreamHandler(), logging.getLogger("goldentool")
        handler.setFormatter(_SafeFormatter("debug: %(relativeCreated)5d ms  %(name)s: %(message)s"))
        logger.handlers = [handler]
        logger.setLevel(logging.DEBUG)


def log_traceback(error: BaseException | None) -> None:
    """With the errors behind it, but not their messages, which can quote a value or a credential."""
    while error is not None and _log.isEnabledFor(logging.DEBUG):
        frames = "".join(traceback.format_tb(error.__traceback__)).rstrip()
        _log.debug("%s was raised at\n%s", type(error).__name__, frames)
        error = error.__context__
