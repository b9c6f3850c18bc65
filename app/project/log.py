"""The log in the state folder, which has what a bug report needs and no key."""

import logging
import platform
import shlex
import sys
from collections.abc import Generator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from logging.handlers import RotatingFileHandler
from pathlib import Path

from ...core.errors import Problem, Refused
from ...core.text import clip, visible
from .settings import Settings

FILE = "formalize.log"
MAX_BYTES = 2_000_000
log = logging.getLogger("formalize")


class _WithoutKeys(logging.Formatter):
    def __init__(self, settings: Settings) -> None:
        super().__init__("%(asctime)s %(process)d %(levelname)s %(name)s: %(message)s")
        self._settings = settings

    def format(self, record: logging.LogRecord) -> str:
        return visible(self._settings.without_secrets(super().format(record)))


@contextmanager
def logging_to(folder: Path, settings: Settings) -> Generator[None]:
    """Keeps this process's log there, with whatever ends the work. The last full file is kept as well."""
    handler = RotatingFileHandler(
        folder / FILE, maxBytes=MAX_BYTES, backupCount=1, encoding="utf-8", delay=True
    )
    handler.setFormatter(_WithoutKeys(settings))
    # A full disk gets its own message from whatever needed the space.
    logging.raiseExceptions = False
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        system = f"Python {platform.python_version()}, {platform.system()} {platform.release()} {platform.machine()}"
        log.info(
            "formalize %s, %s: %s", version("formalize-lean"), system, clip(shlex.join(sys.argv[1:]), 2000)
        )
        yield
    except (Problem, Refused) as error:
        log.info("It ended with: %s", error)
        raise
    except Exception:
        log.exception("It failed.")
        raise
    finally:
        log.removeHandler(handler)
        with suppress(OSError):
            handler.close()


class _IntoLog(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # A traceback in the log means a fault of ours, and a library's retries are none.
        cause = repr(record.exc_info[1]) if record.exc_info else ""
        log.log(record.levelno, "%s: %s %s", record.name, record.getMessage().partition("\n")[0], cause)


def take_over(*libraries: str) -> None:
    """Sends here what the libraries' loggers were set up to print."""
    for name in list(logging.root.manager.loggerDict):
        if name.partition(".")[0] in libraries and (logger := logging.getLogger(name)).handlers:
            logger.handlers, logger.propagate = [_IntoLog()], False
