"""Nothing that formalize starts changes the project's `.lake`, whatever confinement the machine offers."""

import pytest
from driver import git

from formalize.lean.runtime import landlock, sandbox


@pytest.fixture
def with_git_dependency(project, lake):
    project.write("../dep/lakefile.lean", "import Lake\nopen Lake DSL\npackage dep\nlean_lib Dep\n")
    project.write("../dep/Dep.lean", "def three := 3\n")
    for words in (["init"], ["add", "."], ["commit", "-m", "start"]):
        git(project.root / "../dep", *words)
    required = f'[[require]]\nname = "dep"\ngit = "file://{(project.root / "../dep").resolve()}"'
    project.lake(required, A="import Dep\ntheorem t : three = 3 := by\n  sorry\n")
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
