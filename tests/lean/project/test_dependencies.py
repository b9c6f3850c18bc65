"""Nothing that formalize starts changes the project's `.lake`, whatever confinement the machine offers."""

import shutil

import pytest
from driver import git

from formalize.app.project.reporting import anchored_order, audit_report
from formalize.lean.proving.splice import Candidate
from formalize.lean.runtime import landlock, sandbox

USES_DEPENDENCY = "import Dep\ntheorem t : three = 3 := by\n  sorry\n"


@pytest.fixture
def with_git_dependency(project, lake):
    project.write("../dep/lakefile.lean", "import Lake\nopen Lake DSL\npackage dep\nlean_lib Dep\n")
    project.write("../dep/Dep.lean", "def three := 3\n")
    for words in (["init"], ["add", "."], ["commit", "-m", "start"]):
        git(project.root / "../dep", *words)
    required = f'[[require]]\nname = "dep"\ngit = "file://{(project.root / "../dep").resolve()}"'
    project.lake(required, A=USES_DEPENDENCY)
    lake(project.root, "build")
    return project.root / ".lake/packages/dep"


def stamps(folder):
    return {path: path.lstat().st_mtime_ns for path in folder.rglob("*")}


@pytest.mark.parametrize("confinement", ["sandbox", "landlock", "none"])
async def test_a_dependency_in_which_git_fails_is_used_and_left_alone(
    project, opened, with_git_dependency, monkeypatch, confinement
):
    if confinement != "sandbox":
        monkeypatch.setattr(sandbox, "installed", lambda: sandbox.Sandbox(None, "None starts."))
    if confinement == "none":
        monkeypatch.setattr(landlock, "is_available", lambda: False)
        # Lake writes these again wherever it can.
        for file in with_git_dependency.rglob("*.hash"):
            file.unlink()
    # Git fails here as it does in a folder of another owner, which only root could set up.
    (with_git_dependency / ".git/config").write_text("[broken")
    before = stamps(project.root / ".lake")
    async with opened() as loaded:
        assert loaded.standings()["t"].status == "open"
        assert loaded.workspace.graph.dependencies.lean_path == (
            with_git_dependency / ".lake/build/lib/lean",
        )
    assert stamps(project.root / ".lake") == before


@pytest.mark.skipif(not landlock.is_available(), reason="the kernel has no Landlock")
def test_without_a_sandbox_the_projects_own_code_cannot_write_there_either(
    project, with_git_dependency, without_sandbox
):
    removal = f'#eval (IO.FS.removeDirAll "{with_git_dependency}").toBaseIO *> pure ()\n'
    project.write("P/A.lean", project.read("P/A.lean") + removal)
    before = stamps(project.root / ".lake")
    assert "without a sandbox" in project.run("prove").out
    assert stamps(project.root / ".lake") == before


def test_a_dependency_at_another_revision_than_the_manifests_is_refused(project, with_git_dependency):
    git(with_git_dependency, "commit", "--allow-empty", "-m", "later")
    assert "not at the revision that lake-manifest.json pins" in project.run("status", code=2).err


async def audits(loaded):
    """Whether a proof that needs the dependency is written, and passes the audit."""
    await loaded.fill("t", Candidate({0: "rfl"}))
    order = anchored_order(loaded.location, loaded.store, loaded.board(), None)
    report = await audit_report(order, loaded.settings, loaded.workspace.launcher, None, None, print)
    return report.audit.passed


@pytest.mark.parametrize("asks", ["", "enableArtifactCache = true"])
async def test_a_dependency_that_is_only_in_lakes_artifact_cache(
    project, opened, lake, monkeypatch, tmp_path, asks
):
    monkeypatch.setenv("LAKE_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("LAKE_ARTIFACT_CACHE", "" if asks else "true")
    project.write("dep/lakefile.toml", f'name = "dep"\n{asks}\n[[lean_lib]]\nname = "Dep"\n')
    project.write("dep/Dep.lean", "module\n@[expose] public def three := 3\n")
    project.lake(f'{asks}\n[[require]]\nname = "dep"\npath = "dep"', A=USES_DEPENDENCY)
    lake(project.root, "build", "Dep")
    shutil.rmtree(project.root / "dep/.lake")
    lake(project.root, "build", "Dep")
    assert not list(project.root.rglob("*.olean"))
    before = stamps(project.root / "dep") | stamps(tmp_path / "cache")
    async with opened() as loaded:
        assert await audits(loaded)
        # It is among the project's own files, so the audit does not trust it.
        assert loaded.workspace.graph.vendored() == list(loaded.workspace.graph.dependencies.lean_path)
        assert stamps(project.root / "dep") | stamps(tmp_path / "cache") == before
        if not asks:
            project.edit("dep/Dep.lean", "3", "4")
            lake(project.root, "build", "Dep")
            assert loaded.dependencies_changed()
            await loaded.refresh()
            assert loaded.standings()["t"].status == "broken"


# As ProofWidgets has it: a library that needs a file which came with its trace, and without its hash.
WITH_BUNDLE = """
import Lake
open Lake DSL
package dep
target bundle pkg : System.FilePath := Job.async do
  buildFileUnlessUpToDate' (pkg.dir / "bundle.js") (IO.FS.writeFile (pkg.dir / "bundle.js") "")
  return pkg.dir / "bundle.js"
lean_lib Dep where needs := #[bundle]
"""


async def test_a_project_straight_after_mathlibs_cache_tool(project, opened, lake):
    dependency = project.write("../dep/lakefile.lean", WITH_BUNDLE).parent
    project.write("../dep/Dep.lean", "def three := 3\n")
    project.lake('[[require]]\nname = "dep"\npath = "../dep"', A=USES_DEPENDENCY)
    lake(project.root, "build", "Dep")
    for file in (dependency / "bundle.js.hash", *dependency.rglob("*.setup.json")):
        file.unlink()
    before = stamps(dependency)
    async with opened() as loaded:
        assert await audits(loaded)
    assert stamps(dependency) == before
