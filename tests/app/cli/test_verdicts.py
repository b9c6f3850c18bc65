"""What a verdict covers, and what its report shows."""

import json
import os
import re
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest
from loopback import says

from formalize.app.project.board import audit_key
from formalize.lean.audit.build_code import added_code

CASES = sorted((Path(__file__).parent / "reported").iterdir())
EASY = "theorem easy (n : Nat) : n ≤ n + 1 := by\n  sorry\n"


@pytest.mark.parametrize("folder", CASES, ids=lambda folder: folder.name)
def test_reported(project, lake, folder):
    case = tomllib.loads((folder / "case.toml").read_text(encoding="utf-8"))
    shutil.copytree(folder, project.root, dirs_exist_ok=True)
    told, code = "", 0
    for program, *words in map(shlex.split, case["run"].split(";")):
        if program == "lake":
            lake(project.root, *words)
        elif program == "formalize":
            done = project.run(*words, code=None)
            told, code = told + done.out, done.code
        else:
            code = 0
    assert code == case["exit"], told
    assert all(re.search(pattern, told) for pattern in case.get("shows", ())), told
    assert not any(re.search(pattern, told) for pattern in case.get("hides", ())), told


def test_a_narrowed_verdict_counts_and_names_what_is_unfinished_outside_it(project):
    cheat = 'macro "cheat" : tactic => `(tactic| sorry)\n'
    project.lake(
        A=EASY,
        B=cheat,
        C="import P.B\ntheorem wrong : 1 = 2 := by cheat\n",
        D="theorem false' : 2 = 3 := sorry\n",
    )
    for scope in (["P/A.lean"], ["--only", "easy"], ["--skip", "P/C.lean", "--skip", "false'"]):
        *_, last = lines = project.run("prove", *scope).out.splitlines()
        assert last.startswith("PASS") and "2 unfinished outside" in last
        assert any("wrong (P/C.lean:2)" in line and "false'" in line for line in lines)
    assert project.run("prove", code=1).out.splitlines()[-1].startswith("FAIL")
    project.run("drop", "false'")
    report = project.run("audit", "--format", "json", code=1).json
    assert [
        [each.get("step", each)["name"] for each in report[key]] for key in ("unfinished", "outside")
    ] == [["wrong"], ["false'"]]
    assert "2 unfinished outside" in project.run("audit", "--target", "easy").out.splitlines()[0]


def test_a_project_with_no_hole_is_not_therefore_finished(project):
    project.write("A.lean", "axiom shortcut : False\ntheorem main : 1 = 2 := shortcut.elim\n")
    assert project.run("prove", "A.lean", code=1).out.splitlines()[-1].startswith("FAIL")


def test_a_sorry_is_found_where_the_kernel_does_not_look(project):
    project.write(
        "A.lean",
        """
        set_option warn.sorry false
        axiom oracle : 1 = 2
        structure Valued where
          n : Nat := sorry
        structure Tactical where
          n : Nat
          pos : 0 < n := by sorry
        structure Honest where
          n : Nat := 1
          pos : 0 < n := by decide
        partial def spin (a : Array Nat) : Nat := spin a + a[0]'sorry
        unsafe def rash : Fin 0 := ⟨0, sorry⟩
        example : 1 = 2 := oracle
        #guard_msgs (drop warning) in
        example : 1 = 2 := by stop rfl
        example : 1 = 1 := rfl
        """,
    )
    targets = project.run("audit", "A.lean", "--format", "json", code=1).json["targets"]
    failed = {
        (each["name"], each["line"]) for each in targets if not each["passed"] and "." not in each["name"]
    }
    assert failed == {
        ("Valued", 3),
        ("Tactical", 5),
        ("spin", 11),
        ("rash", 12),
        ("example", 13),
        ("example", 15),
    }
    assert (
        "0 of 2" in project.run("audit", "A.lean", "--target", "Valued", "--target", "Tactical", code=1).out
    )


def test_stop_and_an_admitting_search_are_holes(project):
    project.write(
        "A.lean",
        """
        theorem stopped (a : Nat) : a ≤ a ∧ a < a + 1 := by
          constructor
          stop
          exact my_idea
        theorem searched (a b : Nat) (h : a + 2 < b) : 2 * a + 1 < 3 * b := by
          apply?
        theorem found (a : Nat) : a ≤ a := by apply?
        """,
    )
    assert {
        name: node["holes"] for name, node in project.run("status", "A.lean", "--json").nodes.items()
    } == {"stopped": 1, "searched": 1, "found": 0}
    project.run("prove", "A.lean")
    assert "  -- stop\n  -- exact my_idea\n" in project.read("A.lean")
    assert project.read("A.lean").count("apply?") == 1


def test_the_report_shows_what_a_statement_means_and_what_is_odd_about_it(project):
    project.write(
        "A.lean",
        """
        structure Money where
          cents : Nat
        instance : Mul Money := ⟨fun a _ => a⟩
        def Small (n : Nat) := n < 3
        theorem same (a b : Money) : (a * b).cents = a.cents := rfl
        theorem again (a : Money) (h : 0 < a.cents) : a * a = a := by
          have _ := h
          rfl
        theorem empty (n : Nat) (h : Small n) (g : 5 < n) : n = 7 := by unfold Small at h; omega
        theorem sound (a : Array Nat) (h : 0 < a.size) (n : Nat) (g : 1 < n) : a[0] < a[0] + n := by omega
        """,
    )
    names = [word for name in ("same", "again", "empty", "sound") for word in ("--target", name)]
    out = project.run("audit", "A.lean", *names).out
    listed = out.partition("Definitions to check")[2]
    assert re.findall(r"^  (\S+) \(A", listed, re.MULTILINE) == ["Money", "instMulMoney", "Small"]
    assert out.count("fun a _ => a") == 1
    assert re.findall(r"^  ! (.*)", out, re.MULTILINE) == [
        "Its proof does not need the hypothesis h : 0 < a.cents.",
        "Its hypotheses contradict each other, so it says nothing.",
    ]
    assert "4.34.1 mends" in out.partition("✓")[0]


def test_credit_and_approved_changes(project, model):
    project.write(
        "A.lean",
        f"{EASY}theorem mine (n : Nat) : 0 < n := sorry\ntheorem top : 1 ≤ 1 + 1 ∧ 0 < 1 := ⟨easy 1, by apply mine <;> decide⟩\n",
    )
    model.answer = lambda _: says("Like this.\n```lean\nexact Nat.le_succ n\n```")
    project.run("init", "A.lean")
    project.run("consult", "easy")
    project.run("attempt", "easy", "exact Nat.le_succ n")
    project.run("assume", "mine", "n ≠ 0")
    project.run("attempt", "mine", "omega")
    report = project.run("audit", "--format", "json").json
    assert {each["node"]: each["proved_by"] for each in report["credits"]} == {
        "easy": "partner",
        "mine": "a person",
        "top": "a person",
    }
    assert [(each["node"], "(h : n ≠ 0)" in each["diff"]) for each in report["restated"]] == [("mine", True)]


def test_a_challenges_open_definition_keeps_only_its_type(project):
    project.write("Challenge.lean", "def large : Nat := sorry\ntheorem large_lt : 37 < large := sorry\n")
    project.write("Solution.lean", "def large : Nat := 38\ntheorem large_lt : 37 < large := by decide\n")
    modules = {"challenge_module": "Challenge", "solution_module": "Solution", "permitted_axioms": []}
    configuration = modules | {"theorem_names": ["large_lt"], "definition_names": ["large"]}
    project.write("c.json", json.dumps(configuration))
    assert "chose the value of large" in project.run("audit", "c.json").out
    project.write("Solution.lean", "def large : Int := 38\ntheorem large_lt : 37 < large := by decide\n")
    project.run("audit", "c.json", code=1)
    project.write("c.json", json.dumps(configuration | {"external_kernels": {}}))
    assert "`external_kernels`" in project.run("audit", "c.json", code=2).err


async def test_a_stored_verdict_holds_only_under_its_own_policy(project, opened):
    project.write("A.lean", f"axiom oracle : 1 = 2\ntheorem main : 1 = 2 := oracle\n{EASY}")
    project.run("prove", "A.lean", "--allow-axiom", "oracle")
    for settings, kept in (({"allow_axioms": ["oracle"]}, True), ({}, False)):
        async with opened("A.lean", **settings) as loaded:
            await (supervisor := loaded.supervisor()).close()
            assert bool(loaded.store.view.verdict(audit_key(loaded.store, supervisor.board))) == kept
            assert bool(loaded.store.view.report.get()) == kept


def test_github_gets_annotations_and_a_summary(project, tmp_path):
    project.write("a, b.lean", "theorem «x%\n::warning::y» : 1 = 2 := sorry\n")
    summary = tmp_path / "summary.md"
    out = project.run(
        "audit", "a, b.lean", "--format", "github", code=1, GITHUB_STEP_SUMMARY=str(summary)
    ).out
    assert all(re.match(r"::(error|warning)( file=a%2C b.lean,line=1)?::", line) for line in out.splitlines())
    assert "line=1::«x%25%0A::warning::y»" in out
    assert summary.read_text(encoding="utf-8").startswith("# FAIL")


RUNS_CODE = 'import Lean\nelab "done_it" : tactic => do Lean.Elab.Tactic.evalTactic (← `(tactic| rfl))\n'


def test_added_code_needs_a_second_kernel_on_a_release_with_known_faults(project, tmp_path):
    project.write("C.lean", "theorem t : 1 = 1 := sorry\n")
    project.write("S.lean", f"{RUNS_CODE}theorem t : 1 = 1 := by done_it\n")
    path = os.pathsep.join(
        p
        for p in os.environ["PATH"].split(os.pathsep)
        if not list(Path(p).glob("nanoda*")) + list(Path(p).glob("lean4lean"))
    )
    err = project.run("audit", "S.lean", "--against", "C.lean", code=2, PATH=path).err
    assert all(words in err for words in ("could not tell", "elab", "4.34.1", "nanoda"))
    project.write("C.lean", f"{RUNS_CODE}theorem t : 1 = 1 := sorry\n")
    project.run("audit", "S.lean", "--against", "C.lean", PATH=path)

    # This one takes nothing but an export with no theorem.
    project.write(
        "../bin/nanoda_bin", "#!/bin/sh\nif grep -qs thm *.ndjson; then echo 'no good'; exit 1; fi\n"
    ).chmod(0o755)
    out = project.run("audit", "S.lean", code=1, PATH=f"{tmp_path / 'bin'}:{path}").out
    assert out.startswith("FAIL: a second kernel") and "no good" in out


@pytest.mark.parametrize("kernel", ["nanoda_bin", "lean4lean"])
def test_a_real_second_kernel_accepts_honest_work(project, kernel):
    if not shutil.which(kernel):
        pytest.skip(f"{kernel} is not on the PATH")
    project.write("C.lean", "theorem t : 1 = 1 := sorry\n")
    project.write(
        "S.lean",
        f"""{RUNS_CODE}theorem t : 1 = 1 := by done_it
inductive Tree | node (children : List Tree)
mutual
inductive Even : Nat → Prop | zero : Even 0 | next : Odd n → Even (n + 1)
inductive Odd : Nat → Prop | next : Even n → Odd (n + 1)
end
def halve (n : Nat) : Nat := if n < 2 then 0 else halve (n / 2) + 1
theorem text : "a" ++ "ü" = "aü" ∧ 2 ^ 70 % 7 = 2 := by decide
theorem sets (p q : Nat → Prop) (h : ∀ n, p n ↔ q n) : p = q := by funext n; grind
""",
    )
    for words in ((), ("--against", "C.lean")):
        assert (
            kernel.removesuffix("_bin")
            in project.run("audit", "S.lean", *words, "--format", "json").json["kernels"]
        )


@pytest.mark.parametrize(
    ("text", "runs"),
    [
        ('-- run_cmd\n/- /- #eval -/ elab -/\ndef s := "unsafe"', False),
        ("import Lean.Elab.Tactic\nopen Lean Elab Tactic\ntheorem macro_free : True := trivial", False),
        ('def s := s!"{by_elab x}"', True),
        ("def c := '\"'\nrun_cmd x\ndef d := '\"'", True),
        ('def s := "\\""\n#eval x -- "', True),
        ("def x := a <-- b; run_cmd x", True),
        ("/-/ -/ #eval x", True),
        ("@[tactic foo] def go : Lean.Elab.Tactic.Tactic := f", True),
    ],
)
def test_code_is_found_whatever_stands_around_it(text, runs):
    assert bool(added_code([], {"A.lean": text})) == runs


def test_an_unsafe_definition_is_broken_by_no_axiom(project):
    project.write(
        "A.lean", "unsafe def rash (a : Array Nat) : Nat := a[0]'lcProof\ntheorem t : 1 = 1 := rfl\n"
    )
    project.run("init", "A.lean")
    assert set(project.run("status", "--json").statuses.values()) == {"proved"}
    project.run("audit", "A.lean")
