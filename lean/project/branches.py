"""What git's own records say of a text that the files no longer have."""

import re
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

from .git import git

# How soon after a file a checkout writes the index. An editor's `git status` writes it too, but later.
CHECKOUT_SECONDS = 0.25
MOST_ENTRIES = 50


@lru_cache(maxsize=64)
def _bare(text: str) -> str:
    """A text less the comments and the layout, which a person may have changed since it was written.

    A `uses:` comment stays, since it is all that a plan changes in its node.
    """
    return "".join(re.sub(r"--(?! uses:).*|/-[\s\S]*?-/", "", text).split())


class GitRecords:
    """The repository at one moment. Outside one, every answer is no."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._ask = cache(self._output)

    def _output(self, *words: str) -> str | None:
        found = git(self._root, *words)
        return None if found is None else found.decode(errors="replace")

    def _reflog(self, ref: str) -> list[tuple[str, int]]:
        """Each commit that the reference has pointed at, and since when, the newest first."""
        options = (
            "--walk-reflogs",
            "--no-show-signature",
            "--date=unix",
            "--format=%H %gd",
            f"-{MOST_ENTRIES}",
        )
        listed = self._ask("log", *options, ref, "--") or ""
        return [(commit, int(at)) for commit, at in re.findall(r"^(\w+) .*@\{(\d+)\}$", listed, re.MULTILINE)]

    def _wrote(self, file: str) -> bool:
        """Whether the file is as git itself wrote it: the index has its time, and was written with it."""
        entry = re.search(
            r"mtime: (\d+):(\d+)", self._ask("ls-files", "--debug", "--", f":(literal){file}") or ""
        )
        index = self._ask("rev-parse", "--git-path", "index")
        if not (entry and index):
            return False
        written, indexed = (self._root / file).stat(), (self._root / index.rstrip("\n")).stat()
        seconds, nanoseconds = divmod(written.st_mtime_ns, 10**9)
        same = int(entry[1]) == seconds and int(entry[2]) in (nanoseconds, 0)
        return same and indexed.st_mtime - written.st_mtime < CHECKOUT_SECONDS

    def took(self, file: str, text: str, since: float) -> bool:
        """Whether a checkout or a stash, and no edit, took a text from a file that had it at some time."""
        heads = self._reflog("HEAD")
        visited = heads[: 1 + sum(at >= int(since) for _, at in heads)]
        stashed = [entry for entry in self._reflog("refs/stash") if entry[1] >= int(since)]

        def holders(entries: list[tuple[str, int]]) -> list[str]:
            blobs = {commit: self._ask("cat-file", "blob", f"{commit}:./{file}") for commit, _ in entries}
            return [commit for commit, blob in blobs.items() if blob and _bare(text) in _bare(blob)]

        if holders(stashed) and not holders([("HEAD", 0)]):
            return True
        # A text that this branch has had was removed on purpose.
        had = holders([("HEAD", 0), *visited])
        if any(self._ask("merge-base", "--is-ancestor", commit, "HEAD") is not None for commit in had):
            return False
        with suppress(FileNotFoundError):
            return bool(had) or self._wrote(file)
        return False

    def only_elsewhere(self, file: str, heading: str) -> bool:
        """Whether a declaration has never been in this branch, and is in another or in a stash."""
        escaped = re.sub(r"[][\\.*+?^$(){}|]", r"\\\g<0>", heading)
        search = (
            "log",
            "-1",
            "-m",
            "-s",
            "--format=%H",
            "--no-textconv",
            "--no-show-signature",
            "--pickaxe-regex",
        )
        search += (f"-S{escaped}([^[:alnum:]_'.]|$)",)
        path = "--", f":(literal){file}"
        return self._ask(*search, "HEAD", *path) == "" and bool(
            self._ask(*search, "--all", "--reflog", "--not", "HEAD", *path)
        )
