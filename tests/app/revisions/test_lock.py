"""`formalize.lock` between two people's clones."""

import tomllib

import pytest
from driver import Project, git
from hypothesis import given
from hypothesis import strategies as st

from formalize.app.project.lockfile import LockedGap, LockedTarget, Lockfile
from formalize.core.anchor import Anchor, Meaning
from formalize.core.errors import Problem
from formalize.core.target import Target

TEXT = """\
def twice (n : Nat) := n + n

theorem grows (n : Nat) : n < twice n := by
  sorry

theorem spare : twice 1 = 3 := by
  sorry
"""


def commit(project, message):
    git(project.root, "add", ".")
    git(project.root, "commit", "-m", message)


def test_anchors_and_amendments_travel_and_pulled_changes_wait_for_approval(project, tmp_path):
    project.lake(A=TEXT)
    git(project.root, "init", "-b", "main")
    assert "2 targets" in project.run("lock").out
    commit(project, "start")
    git(tmp_path, "clone", project.root, "theirs")
    theirs = Project(tmp_path / "theirs")

    theirs.edit("P/A.lean", "n < twice n := by\n  sorry", "n ≤ twice n := by\n  simp [twice]")
    assert "differs from the original" in theirs.run("audit", code=1).out
    assert not (theirs.root / ".formalize").exists()
    assert "changed since it was anchored" in theirs.run("status").out
    before = theirs.read("formalize.lock")
    theirs.run("approve", "grows", "--reason", "It fails at 0.")
    theirs.run("undo")
    assert theirs.read("formalize.lock") == before
    theirs.run("redo")
    theirs.run("drop", "spare")
    commit(theirs, "amend and drop")
    changes = theirs.run("audit", "--against", "HEAD~1", "--format", "json", code=1).json["lock_changes"]
    assert [(each["target"], each["what"]) for each in changes] == [
        ("grows", "amended: It fails at 0."),
        ("spare", "dropped"),
    ]

    git(tmp_path, "clone", theirs.root, "fresh")
    out = Project(tmp_path / "fresh").run("audit").out
    assert (
        out.startswith("PASS (amended): 1 of 1") and "1 unfinished outside" in out and "It fails at 0." in out
    )

    git(project.root, "pull", theirs.root, "main")
    assert {name for name, node in project.status().nodes.items() if node["changed"]} == {"grows", "spare"}
    project.run("audit", code=1)
    assert "+spare is dropped" in project.run("approve", "--all").out
    assert project.run("audit").out.count("Amended: grows") == 1
    assert project.read("formalize.lock") == theirs.read("formalize.lock")

    # Each adds a target at the same place in the lock.
    for who, name in ((project, "ours"), (theirs, "others")):
        who.write(f"P/{name}.lean", f"theorem {name} : 1 = 1 := sorry\n")
        who.status()
        commit(who, name)
    git(project.root, "pull", "--no-rebase", theirs.root, "main", code=1)
    project.run("lock")
    assert set(tomllib.loads(project.read("formalize.lock"))["targets"]) == {
        "grows",
        "spare",
        "ours",
        "others",
    }


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ('allow_axioms = ["x"]', "no such key"),
        ("format = 2", "newer formalize"),
        ("[targets", "not valid TOML"),
    ],
)
def test_a_lock_that_is_not_ours_is_refused(text, told):
    with pytest.raises(Problem, match=told):
        Lockfile.parse(text)


@given(st.text(), st.text(min_size=1), st.sampled_from(["\n", "\r\n"]))
def test_any_name_and_text_come_back_as_they_went_in(text, name, ending):
    row = Target(name, "M", "M.lean", Anchor("theorem", (Meaning(name, "f", text, (1, 2)),)))
    lock = Lockfile(
        targets={name: LockedTarget.of(row, ())}, gaps=(LockedGap(node=name, kind="source gap", text=text),)
    )
    assert Lockfile.parse(lock.text().replace("\n", ending)) == lock
    assert lock.rows() == {name: row}
