import ast
import os
import re
import shutil
import subprocess
import sys
import zipfile
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parent.parent
MAY_IMPORT = {
    "core": set(),
    "lean": {"core"},
    "store": {"core"},
    "agents": {"lean", "core"},
    "app": {"agents", "lean", "store", "core", "themes"},
    "themes": set(),
}


# The parts of a layer, from the lowest. One may import those of the rows above its own.
PARTS = {
    "lean": [["runtime"], ["checker"], ["project"], ["proving", "audit"], ["search"]],
    "app": [
        ["project"],
        ["revisions"],
        ["papers", "run"],
        ["actions"],
        ["reports"],
        ["dashboard", "mcp"],
        ["cli"],
        ["__main__"],
    ],
}
SOURCES = [file for layer in MAY_IMPORT for file in (ROOT / layer).rglob("*.py")]


def imports(file):
    package = ["formalize", *file.relative_to(ROOT).parent.parts]
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) - node.level + 1] if node.level else []
            yield from (
                [*base, *filter(None, (node.module or "").split(".")), alias.name] for alias in node.names
            )


def test_imports_run_one_way_and_only_the_dashboard_has_textual():
    for layer, allowed in MAY_IMPORT.items():
        for file in (ROOT / layer).rglob("*.py"):
            for first, *rest in imports(file):
                assert first != "formalize" or rest[0] in {layer, *allowed}, file
                assert first != "textual" or "dashboard" in file.parts, file


def test_each_part_imports_only_lower_ones():
    for layer, rows in PARTS.items():
        ranks = {part: rank for rank, row in enumerate(rows) for part in row}
        for file in (ROOT / layer).rglob("*.py"):
            own = Path(file.relative_to(ROOT).parts[1]).stem
            for name in imports(file):
                if name[:2] == ["formalize", layer] and name[2] != own:
                    assert ranks[name[2]] < ranks[own], (file, name)


def test_only_the_store_speaks_sql():
    assert not [
        file
        for file in SOURCES
        if "store" not in file.parts
        for name in imports(file)
        if name[0] == "sqlalchemy"
    ]


def test_each_thing_is_changed_by_its_owner_alone():
    owners = {
        r"\.attempts\.(add|update)\(|\.take_attempt\(": "app/run/attempts.py",
        r"source\.recover\(|\.revisions\.(add|remove)\(": "app/revisions/journal.py",
        r"\._journal\.|project\.(read|adopt|settle)\(": "app/revisions/editor.py",
        r"\.spending\.(reserve|settle)\(": "app/run/budget.py",
    }
    writers = {
        file.parent.name
        for file in SOURCES
        if re.search(r"source\.(replace|create)\b", file.read_text(encoding="utf-8"))
    }
    assert writers == {"revisions"}
    for pattern, owner in owners.items():
        assert [file for file in SOURCES if re.search(pattern, file.read_text(encoding="utf-8"))] == [
            ROOT / owner
        ]


def test_no_class_name_is_used_twice():
    trees = (ast.parse(file.read_text(encoding="utf-8")) for file in SOURCES)
    names = Counter(node.name for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_plain_commands_and_provers_start_without_textual_or_the_sdk():
    code = "import sys, formalize.app.cli.main, formalize.app.actions.supervising, formalize.agents.forkserver; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"textual", "anthropic", "numpy", "plasTeX"} & set(loaded)


def test_the_wheel_has_every_file_of_the_source(tmp_path):
    for name in (*MAY_IMPORT, "pyproject.toml", "README.md"):
        copy = shutil.copy if (ROOT / name).is_file() else shutil.copytree
        copy(ROOT / name, tmp_path / name)
    subprocess.run([os.environ.get("UV", "uv"), "build", "--wheel", "-q"], cwd=tmp_path, check=True)
    packed = set(zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))).namelist())
    files = [file for layer in MAY_IMPORT for file in (ROOT / layer).rglob("*") if file.is_file()]
    assert {f"formalize/{file.relative_to(ROOT)}" for file in files if file.suffix != ".pyc"} <= packed
