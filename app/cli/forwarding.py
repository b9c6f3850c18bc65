"""Has the background process run a command, with this process's folder, settings and streams."""

import os
import re
import signal
import socket
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

from ..actions import rendezvous

# These never need a model, and `split` needs none if it is given lemmas.
SERVED = {
    *("init", "status", "show", "log", "search", "ask", "lock", "audit", "export", "prune"),
    *("retry", "pause", "resume", "cancel", "configure", "background"),
    *("attempt", "assume", "restate", "approve", "reject", "discard", "drop", "undo", "redo"),
}
# With these, a key is needed or nothing that it keeps would be used.
_APART = {"--model", "--help", "--fresh", "--against"}
# The variables that it gets: those that find Lean and the settings, and those that a download needs.
_PASSED = re.compile(
    r"PATH|HOME|TMPDIR|TZ|LANG|(LC|XDG|ELAN|LAKE|FORMALIZE|HF|SSL_CERT)_\w+|PYTHON\w+|(DY)?LD_LIBRARY_PATH"
    r"|\w+_CA_BUNDLE|(HTTPS?|ALL|NO)_PROXY|GITHUB_STEP_SUMMARY",
    re.IGNORECASE,
)
_SECRET = re.compile(r"KEY|TOKEN(?!_LIMIT)|SECRET|PASSWORD", re.IGNORECASE)


def _environment() -> dict[str, str]:
    return {
        name: value
        for name, value in os.environ.items()
        if _PASSED.fullmatch(name) and not _SECRET.search(name)
    }


def _command(words: list[str]) -> str:
    """Its name, if the background process may run it."""
    name = "".join(words[2:3] if words[:1] == ["-C"] else words[:1])
    options = {word.partition("=")[0] for word in words}
    # What only this process may see, or can: a key, and its own descriptors.
    own = [value.strip() for each, value in os.environ.items() if _SECRET.search(each) and len(value) >= 12]
    own += ["/dev/fd/", "/dev/stdin", "/dev/tty", "/proc/self/"]
    if options & _APART or any(each in word for each in own for word in words):
        return ""
    if name != "background" and os.environ.get("FORMALIZE_BACKGROUND_SECONDS") == "0":
        return ""
    return name if name in SERVED or (name == "split" and "--lemma" in options) else ""


def _started(place: Path) -> socket.socket | None:
    import subprocess

    from ...core.errors import Problem
    from ..project.settings import background_seconds

    with suppress(Problem):
        if background_seconds():
            place.unlink(missing_ok=True)
            with socket.socket(socket.AF_UNIX) as listener:
                listener.bind(str(place))
                listener.listen()
                subprocess.Popen(
                    [sys.executable, "-P", "-m", f"{__package__}.background"],
                    stdin=listener.fileno(),
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    env=_environment(),
                    start_new_session=True,
                )
            return rendezvous.connected(place)
    return None


def _outcome(line: socket.socket) -> int:
    """The command stops when this end of the line closes, as it does however this process ends."""

    def stop(*_: object) -> None:
        with suppress(OSError):
            line.shutdown(socket.SHUT_WR)

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, stop)
    try:
        return rendezvous.receive(line)[0]
    except OSError:
        print("formalize: The background process ended before it answered. Try again.", file=sys.stderr)
        return 2


def forwarded(words: list[str]) -> int | None:
    """The exit status, or None if this process has to run the command: the other is turned off, say, or busy."""
    if not (name := _command(words)):
        return None
    with ExitStack() as stack:
        try:
            stack.enter_context(rendezvous.turn(place := rendezvous.address(), wait=name == "background"))
            if not (line := rendezvous.connected(place) or (name != "background" and _started(place))):
                return None
            os.umask(mask := os.umask(0o077))
            request = {"words": words, "folder": str(Path.cwd()), "env": _environment(), "umask": mask}
            rendezvous.send(stack.enter_context(line), request, [1, 2])
        except OSError:
            return None
        except KeyboardInterrupt:
            return 130
        return _outcome(line)
