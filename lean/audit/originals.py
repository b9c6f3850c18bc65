"""What an audit compares against when it is not the anchors: a file, a folder, a revision or a configuration."""

import io
import json
import subprocess
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...core.audit import Expectation
from ...core.blueprint import resolve
from ...core.errors import Problem
from ...core.node import Node
from ..checker.pool import Limits
from ..project.assembly import Assembler
from ..project.git import git
from ..project.graph import ModuleGraph
from ..project.lakefile import lakefile
from ..project.location import LOCK, Location
from ..project.manifest import Manifest
from ..project.reader import Reader
from ..project.workspace import temporary_workspace
from ..runtime.files import read_text
from ..runtime.install import Say
from ..runtime.launcher import Launcher
from ..runtime.scratch import NoCache, scratch_folder
from ..runtime.toolchain import clean_environment
from .anchors import anchors


def _checked_out(location: Location, revision: str, folder: Path) -> Location:
    """The files are read one by one, since `git archive` obeys attributes that leave out or rewrite them."""
    commit = not revision.startswith("-") and git(
        location.root, "rev-parse", "--verify", "-q", f"{revision}^{{commit}}"
    )
    if not commit:
        raise Problem(
            f"`{revision}` is neither a file, a folder nor a revision of a git repository at {location.root}."
        )
    listing = git(location.root, "ls-tree", "-r", "-z", commit.decode().strip(), ".") or b""
    entries = [entry.decode(errors="replace").partition("\t") for entry in listing.split(b"\0") if entry]
    blobs = {
        name: meta.split()[2]
        for meta, _, name in entries
        if meta.startswith("100") and ".." not in Path(name).parts
    }
    command = ["git", "cat-file", "--batch"]
    done = subprocess.run(
        command,
        cwd=location.root,
        capture_output=True,
        input="\n".join(blobs.values()).encode(),
        env=clean_environment(),
    )
    stream = io.BytesIO(done.stdout)
    for name in blobs:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(stream.read(int(stream.readline().split()[2])))
        stream.readline()
    if location.file and not (folder / location.file).is_file():
        raise Problem(f"{location.file} does not exist at {revision}.")
    return Location(folder, location.file, named=True, lender=location.root)


@dataclass(frozen=True)
class Original:
    expectations: list[Expectation]
    # The declarations that rest on a hole there.
    unfinished: list[str]
    # Where the dependencies that both sides are judged with come from, if not from the audited project.
    lender: Path | None
    # Its modules and its lakefile, and its `formalize.lock`.
    texts: list[str]
    lock: str
    # Its file, if that is one of the audited project's own.
    file: str


def build_inputs(graph: ModuleGraph, files: Collection[str]) -> dict[str, str]:
    """Those of the project's files, with its lakefile."""
    found = {
        graph.units[name].file: text for name, text in graph.texts.items() if graph.units[name].file in files
    }
    return found | ({file.name: read_text(file)} if (file := lakefile(graph.location.root)) else {})


def _pins(root: Path) -> object:
    file = root / "lake-manifest.json"
    try:
        packages: list[dict[str, str]] = (
            json.loads(read_text(file)).get("packages", []) if file.is_file() else []
        )
        return sorted(
            (each["name"], each.get("url", ""), each.get("rev", ""), each.get("dir", "")) for each in packages
        )
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise Problem(f"{file} is not valid: {error}.") from None


def _has_dependencies(root: Path) -> bool:
    try:
        manifest = Manifest.read(root)
    except Problem:
        return False
    return (
        manifest is not None
        and bool(manifest.folders)
        and all(f.is_relative_to(root / ".lake") or not f.is_relative_to(root) for f in manifest.folders)
    )


def _renamed(node: Node, original: Location, audited: Location) -> str:
    """Lean ends an unnamed instance's name with its module's, which two lone files do not share."""
    if not (original.file and audited.file and node.lean_name.rpartition(".")[2].startswith("inst")):
        return node.lean_name
    roots = (Path(file).with_suffix("").parts[0] for file in (original.file, audited.file))
    old, new = (f"_{root[0].lower()}{root[1:]}" for root in roots)
    return node.lean_name.removesuffix(old) + new if node.lean_name.endswith(old) else node.lean_name


async def read_original(
    audited: Location,
    against: str,
    names: Sequence[str],
    launcher: Launcher,
    limits: Limits,
    say: Say,
    chosen: Sequence[str] = (),
) -> Original:
    """Without `names` its targets are those of its holes or, if it has none, all its theorems."""
    with scratch_folder() as folder:
        if Path(against).exists():
            location = Location.find(Path(against))
        else:
            location = _checked_out(audited, against, folder / "original")
        if location.is_lake and audited.is_lake and _pins(location.root) != _pins(audited.root):
            raise Problem(
                f"The dependencies in lake-manifest.json differ from those of {against}, so the same words may mean "
                "something else. Audit against an original that has the same dependencies."
            )
        trusted = location.lender is None and location.is_lake and _has_dependencies(location.root)
        if location.is_lake and audited.is_lake and not trusted:
            location = replace(location, lender=audited.root)
        async with temporary_workspace(location, launcher, limits, ()) as workspace:
            modules = await Reader(workspace, NoCache(), say).read(workspace.graph.texts, {})
            snapshot = Assembler().snapshot(modules)
            blueprint = snapshot.blueprint
            if faults := [
                f"{module.file}: {module.reading.fault}"
                for module in modules.values()
                if module.reading.fault
            ]:
                raise Problem(f"Lean cannot read the original: {faults[0]}")
            own = [name for name, node in blueprint.nodes.items() if location.file in (None, node.file)]
            try:
                wanted = [resolve(name, blueprint.nodes) for name in names]
            except Problem as problem:
                raise Problem(f"The original ({against}) lacks a target. {problem}") from None
            holed = [name for name in own if blueprint[name].holes and blueprint[name].kind == "theorem"]
            wanted = wanted or [*holed, *blueprint.summits(blueprint.unfinished.intersection(own))]
            wanted = list(
                dict.fromkeys(wanted or [name for name in own if blueprint[name].kind == "theorem"])
            )
            if not wanted:
                raise Problem(f"The original ({against}) has no theorem to audit.")
            found = await anchors(workspace, snapshot, wanted, chosen)
            texts = build_inputs(workspace.graph, [module.file for module in modules.values()])
        if lacking := [name for name in wanted if name not in found]:
            errors = [
                e for n in (lacking[0], *blueprint.definitions(lacking[0])) for e in blueprint[n].errors
            ]
            raise Problem(
                f"The statement of {lacking[0]} does not compile in the original. {errors[0] if errors else ''}"
            )
        return Original(
            [
                Expectation(_renamed(blueprint[name], location, audited), blueprint[name].module, found[name])
                for name in wanted
            ],
            [blueprint[name].lean_name for name in blueprint.unfinished],
            location.root if trusted and audited.is_lake else None,
            list(texts.values()),
            read_text(lock, lean=False) if (lock := location.root / LOCK).is_file() else "",
            (location.file or "") if location.root == audited.root else "",
        )
