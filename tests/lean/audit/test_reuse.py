"""A repeated audit reuses a module only if all that went into it is the same."""

import asyncio
import os
from dataclasses import replace

import pytest

from formalize.core.errors import Problem
from formalize.core.node import Policy
from formalize.lean.audit import kept
from formalize.lean.audit.order import AuditOrder, AuditRules, carry_out
from formalize.lean.checker.pool import Limits
from formalize.lean.project.location import Location
from formalize.lean.runtime.launcher import Launcher
from formalize.lean.runtime.sandbox import Sandbox
from formalize.lean.runtime.scratch import NoCache


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(kept, "cache_folder", lambda: tmp_path)
    return tmp_path / "audits"


@pytest.fixture
def audit(project, launcher, cache):
    def run(chain=launcher.toolchain, box=launcher.sandbox):
        using = Launcher(launcher.toolchain, box, print, project.root)
        using.toolchain = chain
        order, rules = AuditOrder(Location(project.root), None), AuditRules(Policy(), Limits(), 600, 2**30)
        return asyncio.run(carry_out(order, rules, using, NoCache(), print))[0]

    return run


def library(project, extra="", **modules):
    project.write("lakefile.toml", f'name = "p"\n{extra}\n[[lean_lib]]\nname = "P"\nglobs = ["P.+"]\n')
    for name, text in modules.items():
        project.write(f"P/{name}.lean", text)


def test_a_changed_source_data_file_or_option_is_built_again(project, audit):
    project.write("P/word.txt", "yes")
    library(
        project,
        A='def word := include_str "word.txt"\n',
        B='import P.A\ntheorem b : word = "yes" := rfl\ntheorem auto : n + 0 = n := rfl\n',
    )
    assert [(each.passed, each.reused) for each in (audit(), audit())] == [(True, 0), (True, 2)]
    project.edit("P/B.lean", "theorem auto", "example : False := sorry\ntheorem auto")
    # An example leaves nothing but its warning, which has to be kept with the build.
    found = [(each.passed, each.reused, each.placeholders) for each in (audit(), audit())]
    assert found == [(False, reused, ("P/B.lean:3",)) for reused in (1, 2)]
    project.edit("P/B.lean", "example : False := sorry\n", "")
    for file, old, new, line in (
        ("P/A.lean", "include_str", '"!" ++ include_str', 2),
        ("P/word.txt", "yes", "no", 2),
        ("lakefile.toml", '"p"\n', '"p"\nleanOptions.autoImplicit = false\n', 3),
    ):
        project.edit(file, old, new)
        assert {error[:2] for error in audit().build_errors} == {("P/B.lean", line)}
        project.edit(file, new, old)


def test_a_changed_dependency_or_toolchain_is_not_reused(project, audit, lake, launcher):
    project.write("../dep/lakefile.toml", 'name = "dep"\n[[lean_lib]]\nname = "Dep"\n')
    project.write("../dep/Dep.lean", "def three := 3\n")
    required = '[[require]]\nname = "dep"\npath = "../dep"'
    library(project, required, A="import Dep\ntheorem t : three = 3 := rfl\n")
    lake(project.root, "build", "Dep")
    assert [(each.passed, each.reused) for each in (audit(), audit())] == [(True, 0), (True, 1)]
    assert audit(chain=replace(launcher.toolchain, commit="another")).reused == 0
    compiled = project.root / "../dep/.lake/build/lib/lean/Dep.olean"
    before = compiled.stat()
    project.write("../dep/Dep.lean", "def three := 4\n")
    with pytest.raises(Problem, match="dependency is not built"):
        audit()
    lake(project.root, "build", "Dep")
    os.utime(compiled, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert not audit().built


def test_a_module_cannot_alter_what_is_kept_for_another(project, audit, cache):
    library(project, A="theorem a : 1 = 1 := rfl\n")
    audit()
    before = {file: file.read_bytes() for file in cache.rglob("*") if file.is_file()}
    places = [*map(str, before), f"{cache}/new", ".lake/build/lib/lean/P/A.olean", "P/A.lean"]
    writes = "".join(f'#eval discard (IO.FS.writeFile "{place}" "").toBaseIO\n' for place in places)
    library(project, B=f"import P.A\n{writes}theorem b : 1 = 1 := a\n")
    assert ((found := audit()).passed, found.reused) == (True, 1)
    assert {file: file.read_bytes() for file in before} == before and not (cache / "new").exists()
    # Whatever else damages a build, it is not used.
    next(file for file in before if file.suffix == ".olean").write_bytes(b"")
    assert ((found := audit()).passed, found.reused) == (True, 1)


def test_what_needs_lakes_own_build_or_has_no_sandbox_is_never_kept(project, audit, cache):
    library(project, A="theorem a : 1 = 1 := rfl\n")
    assert audit(box=Sandbox(None)).passed
    library(project, A='#eval IO.FS.writeFile "made" ""\ntheorem a : 1 = 1 := rfl\n')
    assert audit().passed
    assert not list(cache.rglob("*.olean"))


def test_the_report_tells_of_reuse_and_fresh_has_none(project):
    library(project, A="theorem a : 1 = 1 := rfl\n")
    project.run("audit")
    assert "Reused: 1 of 1 module" in project.run("audit").out
    assert "Reused" not in project.run("audit", "--fresh").out


def test_the_builds_that_were_used_longest_ago_make_room(tmp_path, cache):
    (files := tmp_path / "files").mkdir()
    (files / "module.olean").write_bytes(bytes(100))
    builds = kept.KeptBuilds(250)
    for age, key in enumerate(("new", "old", "used again")):
        builds.keep(key, files)
        os.utime(cache / key, (0, files.stat().st_mtime - 10 * (1 + age)))
    assert builds.fetch("used again", tmp_path / "fetched")
    builds.prune()
    assert {each.name for each in cache.iterdir()} == {"new", "used again"}
