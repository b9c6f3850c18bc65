import json
import re
import subprocess
from pathlib import Path

TRI = "def tri : Nat → Nat\n  | 0 => 0\n  | n + 1 => tri n + (n + 1)\n\n"


def git(project, *words):
    subprocess.run(
        ["git", "-c", "user.name=t", "-c", "user.email=t@example.org", *words],
        cwd=project.root,
        check=True,
        capture_output=True,
    )


def test_a_project_without_holes_is_audited_whole_and_left_alone(project):
    project.lake(
        A=TRI
        + "theorem two : tri 2 = 3 := rfl\nunsafe def loop : Nat := loop\npartial def spin (n : Nat) : Nat := spin n"
    )
    project.edit("lakefile.toml", '["P"]', '["P", "tool"]\n[[lean_exe]]\nname = "tool"\nroot = "Tool"')
    project.write(
        "Tool.lean", "axiom handle : Nonempty Nat\nnoncomputable def open' : Nat := Classical.choice handle\n"
    )
    before = project.tree()
    report = project.run("audit", "--format", "json").json
    assert {"tri", "two", "spin"} <= {target["name"] for target in report["targets"]}
    assert project.tree() == before
    assert not (project.root / ".formalize").exists()
    project.write("P/A.lean", TRI + "example : tri 2 = 4 := by sorry\n")
    assert "P/A.lean:5: uses sorry" in project.run("audit", code=1).out


def test_a_report_or_an_export_never_replaces_a_file_of_the_project(project):
    project.lake(A="theorem a : True := trivial\n")
    before = project.tree()
    assert "of the project itself" in project.run("audit", "-o", "P/A.lean", code=2).err
    assert (
        "of the project itself" in project.run("export", "--format", "dot", "-o", "lakefile.toml", code=2).err
    )
    assert project.tree() == before


def test_no_target_a_misspelt_one_and_a_time_out_never_pass(project):
    project.write("Empty.lean", "-- nothing\n")
    project.write("A.lean", "theorem one : 1 = 1 := rfl\n")
    project.write("Slow.lean", "theorem one : 1 = 1 := rfl\n#eval IO.sleep 600000\n")
    assert "nothing in Empty.lean could be judged" in project.run("audit", "Empty.lean", code=1).out
    assert "does not exist" in project.run("audit", "A.lean", "--target", "oen", code=1).out
    assert (
        "lacks a target"
        in project.run("audit", "A.lean", "--against", "A.lean", "--target", "oen", code=2).err
    )
    assert "could not tell" in project.run("audit", "Slow.lean", "--time-limit", "2", code=2).err


def test_the_report_of_an_unfinished_project_against_a_revision(project):
    lemmas = (
        TRI
        + "theorem zero : tri 0 = 0 := by\n  sorry\n\ntheorem grows (n : Nat) : n ≤ tri n := by\n  sorry\n"
    )
    top = "import P.A\n\ntheorem top : 5 ≤ tri 5 := grows 5\n\ntheorem bent (n : Nat) : n < n + 1 := by\n  sorry\n"
    project.lake(A=lemmas, B=top)
    git(project, "init")
    git(project, "add", ".")
    git(project, "commit", "-m", "holes")
    project.edit("P/A.lean", "sorry", "rfl")
    project.edit("P/B.lean", "n < n + 1 := by\n  sorry", "n ≤ n + 1 := by\n  omega")
    report = project.run("audit", "--against", "HEAD", "--format", "json", code=1).json
    targets = {target["name"]: target for target in report["targets"]}
    assert {name: target["passed"] for name, target in targets.items()} == {
        "zero": True,
        "grows": False,
        "top": False,
        "bent": False,
    }
    chain = [(step["name"], step["file"], step["line"]) for step in targets["top"]["forbidden"][0]["chain"]]
    assert chain == [("top", "P/B.lean", 3), ("grows", "P/A.lean", 8), ("sorryAx", "", 0)]
    assert [hole["name"] for hole in targets["top"]["holes"]] == ["grows"]
    assert [each["step"]["name"] for each in targets["top"]["definitions"]] == ["tri"]
    assert "n < n + 1" in targets["bent"]["differences"][0]["before"]
    assert "n ≤ n + 1" in targets["bent"]["differences"][0]["after"]
    assert report["newly_proved"] == ["zero"]
    assert report["modified"] and len(report["commit"]) == 40
    assert set(report["files"]) == {"P.lean", "P/A.lean", "P/B.lean"}


def test_files_that_are_audited_together_lend_each_other_no_proof(project):
    for name, proof in (("A", "rfl"), ("B", "by stop rfl"), ("C", "by decide")):
        project.write(
            f"{name}.lean",
            f"set_option warn.sorry false\ntheorem t._proof_1 : 1 = 1 := {proof}\ntheorem t : 1 = 1 := t._proof_1",
        )
    targets = project.run("audit", ".", "--format", "json", code=1).json["targets"]
    assert {each["file"]: each["passed"] for each in targets if each["name"] == "t"} == {
        "A.lean": True,
        "B.lean": False,
        "C.lean": True,
    }


def test_instances_and_examples_are_found_in_a_file_of_another_name(project):
    text = "instance : Inhabited {n : Nat // 0 < n} := ⟨⟨1, sorry⟩⟩\nexample : 0 < 1 := sorry\n"
    project.write("Challenge.lean", text)
    project.write("Solution.lean", text.replace("sorry", "by decide"))
    assert "2 of 2" in project.run("audit", "Solution.lean", "--against", "Challenge.lean").out


def test_a_comparator_configuration_and_permitted_axioms(project):
    project.write("Challenge.lean", "axiom oracle : 2 < 1\ntheorem t : 2 < 1 := sorry\n")
    project.write("Solution.lean", "axiom oracle : 2 < 1\ntheorem t : 2 < 1 := oracle\n")
    configuration = {"challenge_module": "Challenge", "solution_module": "Solution", "theorem_names": ["t"]}
    project.write("c.json", json.dumps(configuration | {"permitted_axioms": ["propext", "oracle"]}))
    lines = project.run("audit", "--against", "c.json").out.splitlines()
    assert lines[0].startswith("PASS")
    assert "oracle" in lines[1]


def test_native_evaluation_is_recognised_by_its_claim_and_not_its_name(project):
    project.write(
        "A.lean",
        """
        inductive Tree | leaf | node (l r : Tree)
        def Tree.size : Tree → Nat | .leaf => 1 | .node l r => l.size + r.size
        def full : Nat → Tree | 0 => .leaf | n + 1 => .node (full n) (full n)
        def halvings (n : Nat) : Nat := if h : n < 2 then 0 else halvings (n / 2) + 1
        theorem big : halvings (full 21).size = 21 := by native_decide
        axiom fake._native.native_decide.ax_1 : decide (1 = 2) = true
        theorem fake : 1 = 2 := of_decide_eq_true fake._native.native_decide.ax_1
        """,
    )
    report = project.run(
        "audit", "A.lean", "--target", "big", "--target", "fake", "--allow-native", "--format", "json", code=1
    ).json
    assert [target["passed"] for target in report["targets"]] == [True, False]
    assert "Native evaluation" in report["caveats"][0]


def test_an_audited_file_sees_no_secret_and_writes_nothing(project, tmp_path):
    (secret := tmp_path / "secret").write_text("hush")
    project.write(".env", "hush")
    outside = [tmp_path / "outside", project.root / "beside", Path.home() / "formalize-escaped"]
    writes = "\n".join(f'#eval discard (IO.FS.writeFile "{path}" "x").toBaseIO' for path in outside)
    project.write(
        "A.lean",
        f"""{writes}
#eval show IO Unit from do
  if (← IO.getEnv "ANTHROPIC_API_KEY").isSome then throw (.userError "sees the key")
  for path in ["{secret}", "{project.root}/.env", ".env"] do
    if ← System.FilePath.pathExists path then throw (.userError s!"sees {{path}}")
  let devices := (← IO.FS.lines "/proc/net/dev").filter (·.contains ':')
  if devices.any (fun line => line.contains "eth" || line.contains " en") then throw (.userError "has a network")
theorem one : 1 = 1 := rfl
""",
    )
    project.run("audit", "A.lean", ANTHROPIC_API_KEY="dummy-key-that-must-stay-outside")
    assert not any(path.exists() for path in outside)


def test_without_a_sandbox_untrusted_text_needs_the_users_word(project, model, without_sandbox):
    project.write("A.lean", "theorem one : 1 = 1 := by sorry\n")
    project.write("formalize.toml", "unsandboxed = true\n")
    assert "No permissions to create a new namespace" in project.run("audit", "A.lean", code=2).err
    assert "FORMALIZE_UNSANDBOXED" in project.run("prove", "A.lean", code=2).err
    assert not model.requests
    assert "without a sandbox" in project.run("prove", "A.lean", FORMALIZE_UNSANDBOXED="1").out


def test_an_amendment_is_in_the_headline_and_a_changed_target_fails(project):
    project.write("A.lean", TRI + "theorem t (n : Nat) : 0 < tri n := by\n  sorry\n")
    project.run("init", "A.lean")
    project.edit("A.lean", "0 < tri n := by\n  sorry", "0 ≤ tri n := by\n  omega")
    project.edit("A.lean", "(n + 1)", "(n + 2)")
    assert re.search(r"tri n \+ \(n \+ 1\) +│ .*tri n \+ \(n \+ 2\)", project.run("audit", code=1).out)
    project.run("approve", "t")
    project.run("audit", "-o", "report.html")
    page = project.read("report.html")
    assert "PASS (amended)" in page
    assert "0 &lt; tri n" in page
    assert "<svg" in page
