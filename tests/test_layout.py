import ast
import os
import shutil
import subprocess
import sys
import zipfile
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


def test_plain_commands_and_provers_start_without_textual_or_the_sdk():
    code = "import sys, formalize.app.cli.main, formalize.app.run.loop, formalize.agents.forkserver; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"textual", "anthropic"} & set(loaded)


def test_the_wheel_has_every_file_of_the_source(tmp_path):
    for name in (*MAY_IMPORT, "pyproject.toml", "README.md"):
        copy = shutil.copy if (ROOT / name).is_file() else shutil.copytree
        copy(ROOT / name, tmp_path / name)
    subprocess.run([os.environ.get("UV", "uv"), "build", "--wheel", "-q"], cwd=tmp_path, check=True)
    packed = set(zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))).namelist())
    files = [file for layer in MAY_IMPORT for file in (ROOT / layer).rglob("*") if file.is_file()]
    assert {f"formalize/{file.relative_to(ROOT)}" for file in files if file.suffix != ".pyc"} <= packed
