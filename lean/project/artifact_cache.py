"""Dependencies whose compiled files are in Lake's artifact cache, and not in their build folders.

Lean's search path cannot find those, and the cache is no place for a sandboxed Lake: it would write there, and take
the project's own modules from it. So such a dependency is used through a view, a folder of links that looks like an
ordinary build of it. Only formalize writes a view. Lake's traces say which artifact is which file.
"""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from ...core.text import digest
from ..runtime.install import cache_folder
from ..runtime.toolchain import Toolchain
from .lakefile import lakefile

# In a trace, an artifact is named by its hash and its file's ending.
_ARTIFACT = re.compile(r"[0-9a-f]{16}(\.\w+)*")


def stores(root: Path, toolchain: Toolchain) -> list[Path]:
    """The folders of artifacts that the user's Lake may have filled, however it was started."""
    system = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    caches = [toolchain.prefix / "lake" / "cache", system / "lake", root / ".lake" / "cache"]
    caches += [root / named] if (named := os.environ.get("LAKE_CACHE_DIR")) else []
    return [cache / "artifacts" for cache in caches if (cache / "artifacts").is_dir()]


def _outputs(build: Path) -> Iterator[tuple[Path, str]]:
    """Each file that a build folder's traces record, with the name of its artifact."""
    library = build / "lib" / "lean"
    for trace in build.rglob("*.trace"):
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            outputs, file = json.loads(trace.read_bytes())["outputs"], trace.with_suffix("")
            if isinstance(outputs, str):
                yield file, outputs
                continue
            for name in (*outputs["o"], *(value for value in outputs.values() if isinstance(value, str))):
                ending = name.partition(".")[2]
                stem = build / "ir" / file.relative_to(library) if ending in ("c", "bc") else file
                if ending != "ltar":
                    yield Path(f"{stem}.{ending}"), name


def _keep(artifact: Path, to: Path) -> None:
    """A second link outlives a cleaning of the cache, and shows the sandbox nothing else of it."""
    to.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(artifact, to)
    except OSError:
        shutil.copyfile(artifact, to)


def _lay_out(folder: Path, missing: Mapping[Path, Path], view: Path) -> None:
    for file, artifact in missing.items():
        _keep(artifact, to := view / file.relative_to(folder))
        Path(f"{to}.hash").write_text(artifact.name.partition(".")[0])
    for inside in [inside for inside, _, _ in os.walk(view)]:
        for entry in (folder / Path(inside).relative_to(view)).glob("*"):
            if not os.path.lexists(link := Path(inside, entry.name)):
                link.symlink_to(entry)


def _fill(place: Path, folder: Path, builds: Sequence[Path], stores: Sequence[Path], lends: bool) -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    staged = Path(tempfile.mkdtemp(prefix=".", dir=place.parent))
    cached = {
        file: store / name
        for build in builds
        for file, name in _outputs(build)
        for store in stores
        if _ARTIFACT.fullmatch(name) and (store / name).is_file()
    }
    _lay_out(folder, {file: cached[file] for file in cached if not file.exists()}, staged / "view")
    for artifact in set(cached.values()) if lends else ():
        _keep(artifact, staged / "artifacts" / artifact.name)
    # Another process may have been quicker.
    with suppress(OSError):
        staged.rename(place)
    for other in {staged, *place.parent.glob("[!.]*")} - {place}:
        shutil.rmtree(other, ignore_errors=True)


class CachedDependency:
    def __init__(self, folder: Path, package: Path, stores: Sequence[Path]) -> None:
        """`package` has the lakefile. It is at or below the `folder` that the dependency was fetched into."""
        builds = [found.parent.parent for top in ("*", "*/*") for found in package.glob(f"{top}/lib/lean")]
        lends = b"enableArtifactCache" in (file.read_bytes() if (file := lakefile(package)) else b"")
        # Lake makes a module's files anew, which changes the time of their folder.
        places = sorted(Path(each) for build in builds for each, _, _ in os.walk(build / "lib"))
        key = digest(
            [(each, each.stat().st_mtime_ns) for each in places], sorted(package.iterdir()), lends, stores
        )
        self.place = cache_folder() / "dependencies" / digest(str(package)) / key
        if not self.place.exists():
            _fill(self.place, folder, builds, stores, lends)
        # Where Lake and Lean find the dependency.
        self.folder = self.place / "view" if (self.place / "view").exists() else folder

    def lend(self, cache: Path) -> None:
        """A lakefile that turns the cache on cannot be overruled, so Lake has to find its artifacts in `cache`."""
        for artifact in self.place.glob("artifacts/*"):
            (cache / "artifacts").mkdir(parents=True, exist_ok=True)
            with suppress(FileExistsError):
                (cache / "artifacts" / artifact.name).symlink_to(artifact)
