"""A module that does not compile on a toolchain costs the features that need it, and no more."""

import pytest

from formalize.app.actions.rehearsal import rehearse
from formalize.core.errors import Problem
from formalize.lean.runtime import executables, features
from formalize.lean.runtime.launcher import Launcher

BROKEN = "prelude\nimport Init.Prelude\ndef gone := noSuchName\n"


def test_reading_checking_and_the_audit_need_no_search():
    folders = {
        name.split("/")[1] for name in features.essential(executables.sources()) if name.count("/") > 1
    }
    assert folders == {"Judge"}


async def test_without_automation_a_theorem_is_still_checked_and_audited(project, opened, monkeypatch):
    texts = executables.sources() | {"Formalize/Auto/Refute": BROKEN}
    monkeypatch.setattr(executables, "sources", lambda: texts)
    launcher = await Launcher.create(project.root, print)
    assert await rehearse(launcher) == "omega"
    (lost,) = launcher.lost_features()
    assert lost.why.startswith("Automation is unavailable") and "Auto/Refute.lean:3" in lost.error


async def test_without_an_essential_module_the_toolchain_is_refused(project, monkeypatch):
    texts = executables.sources() | {"Formalize/Releases": BROKEN}
    monkeypatch.setattr(executables, "sources", lambda: texts)
    with pytest.raises(Problem, match=r"(?s)is not supported.*Releases\.lean:3"):
        await (await Launcher.create(project.root, print)).prepare()
