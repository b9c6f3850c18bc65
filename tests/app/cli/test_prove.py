import re
import shutil
import signal
from pathlib import Path

import pytest
from driver import descendants, gone, until

EVERYDAY = Path(__file__).parents[2] / "lean" / "everyday"
# The words that only look like holes.
DECOYS = {"WordsInComments.lean": 4}


def test_everyday_files_are_proved_with_every_other_byte_intact(project):
    shutil.copytree(EVERYDAY, project.root, dirs_exist_ok=True)
    before = project.tree()
    done = project.run(
        "prove", ".", "--json", FORMALIZE_AUTOMATION_SECONDS="10", FORMALIZE_SEARCH_SECONDS="30"
    )
    assert done.err.count("only automation runs") == 1
    assert set(done.statuses.values()) == {"proved"}
    assert all(done.json["conditions"].values())
    for name, after in project.tree().items():
        pieces = before[name].split(b"sorry")
        kept = DECOYS.get(name, 0) + 1
        pattern = b"(.+?)".join(map(re.escape, [b"sorry".join(pieces[:kept]), *pieces[kept:]]))
        assert (found := re.fullmatch(pattern, after, re.DOTALL)), name
        assert not re.search(rb"sorry|first|\?|try ", b" ".join(found.groups()))
    windows = project.read("WindowsLineEnds.lean")
    assert windows.count("\n") == windows.count("\r\n")


def test_the_demo_is_proved_and_builds_with_no_warning(project, lake, tmp_path):
    done = project.run(
        "demo", TMPDIR=str(tmp_path), FORMALIZE_AUTOMATION_SECONDS="10", FORMALIZE_SEARCH_SECONDS="120"
    )
    assert done.err.count("✓ proved") >= 12
    assert "PASS" in done.out
    folder = next(tmp_path.glob("formalize-demo-*/*"))
    assert not (folder / ".lake").exists()
    # A lemma was discovered for `emit_correct`.
    assert (folder / "Compiler" / "Machine.lean").read_text(encoding="utf-8").count("theorem ") > 4
    assert "warning" not in lake(folder, "build")


def test_the_rest_is_worked_on_around_errors_data_holes_and_false_statements(project):
    project.lake(
        "[leanOptions]\nautoImplicit = false",
        A="""
        def double (n : Nat) : Nat := n + n
        theorem wrong : double 1 = 3 := by decide
        theorem unbound : x = x := by sorry
        def answer : Nat := sorry
        theorem answer_self : answer = answer := by sorry
        axiom faith : 1 < 0
        theorem believed : 2 < 0 := by have := faith; omega
        macro "later" : tactic => `(tactic| sorry)
        theorem hidden : 3 < 0 := by later
        theorem halfTyped : 1 + := by
        """,
        B="""
        import P.A
        theorem double_even (n : Nat) : double n % 2 = 0 := by sorry
        theorem untrue (n : Nat) : double n = n := by sorry
        theorem leaning : double 1 ≠ 4 := by rw [wrong]; sorry
        """,
    )
    done = project.run("prove", "--json", code=1)
    assert done.statuses == {
        "double": "proved",
        "double_even": "proved",
        **dict.fromkeys(["wrong", "unbound", "faith", "believed", "hidden", "halfTyped"], "broken"),
        "answer": "stuck",
        "answer_self": "conditional",
        "leaning": "conditional",
        "untrue": "refuted",
    }
    assert "def answer : Nat := sorry" in project.read("P/A.lean")
    assert "data" in done.nodes["answer"]["reason"]
    assert not done.json["conditions"]["the project builds"]
    assert project.status().statuses == done.statuses


def test_scope_and_dry_run(project):
    easy = "theorem {} (n : Nat) : n ≤ n + {} := by\n  sorry\n"
    project.lake(A=easy.format("a", 1) + easy.format("b", 2), B=easy.format("c", 3))
    before = project.tree()
    assert re.findall(r"open +(\w+)", project.run("prove", "--dry-run", "--skip", "P/B.lean").out) == [
        "a",
        "b",
    ]
    assert project.tree() == before
    project.run("prove", "P/A.lean", "--only", "b")
    assert project.status().statuses == {"a": "open", "b": "proved", "c": "open"}


def test_a_proof_that_was_taken_out_stays_out_until_retry(project):
    project.write("A.lean", original := "theorem a (n : Nat) : n ≤ n + 1 := by\n  sorry\n")
    project.run("prove", "A.lean")
    proved = project.read("A.lean")
    project.write("A.lean", original)
    assert "formalize retry" in project.run("prove", code=1).out
    assert project.read("A.lean") == original
    project.run("retry", "a")
    project.run("prove")
    assert project.read("A.lean") == proved
    assert "stored" in project.run("show", "a").out


def test_a_project_with_no_holes_says_so(project):
    project.write("A.lean", "theorem a : 1 = 1 := rfl\n")
    assert "no holes" in project.run("prove", "A.lean").out


def test_a_reader_that_stops_early_does_not_change_the_exit_status(project):
    project.write("A.lean", "theorem a : True := trivial\n")
    process = project.start("status", "A.lean")
    process.stdout.close()
    assert process.wait(240) == 0, process.stderr.read()


def test_built_modules_and_dependencies_are_read_and_never_rebuilt(project, lake):
    project.write("../dep/lakefile.toml", 'name = "dep"\n[[lean_lib]]\nname = "Dep"\n')
    project.write("../dep/Dep.lean", "def three := 3\ntheorem three_eq : three = 3 := rfl\n")
    project.write(
        "lakefile.lean",
        """
        import Lake
        open Lake DSL
        package p where
          moreLeanArgs := #["-DautoImplicit=false"]
        require dep from "../dep"
        @[default_target] lean_lib P where
          srcDir := "src"
        """,
    )
    project.write("src/P.lean", "import P.B\n")
    project.write(
        "src/P/A.lean",
        "import Dep\ndef six := 2 * three\ntheorem six_eq : six = 6 := by simp [six, three_eq]\n",
    )
    project.write("src/P/B.lean", "import P.A\ntheorem six_even : six % 2 = 0 := by\n  sorry\n")
    assert "have not been fetched" in project.run("prove", code=2).err
    lake(project.root, "update")
    assert "not built (Dep)" in project.run("prove", code=2).err
    assert not (project.root.parent / "dep" / ".lake" / "build").exists()
    lake(project.root, "build")
    before = project.tree()
    done = project.run("prove", "--json")
    assert "Reading 2 built modules" in done.err
    assert "Reading src/P/A.lean" not in done.err
    assert done.nodes["six_eq"]["uses"] == ["six"]
    assert {name for name, text in project.tree().items() if before.get(name) != text} == {"src/P/B.lean"}
    # The user's compiled files are now stale, and must not be believed.
    project.edit("src/P/A.lean", "2 * three", "2 * three + 1")
    project.edit("src/P/B.lean", "theorem six_even", "theorem loose : y = y := rfl\ntheorem six_even")
    assert project.status().statuses == {
        "six": "proved",
        "six_eq": "broken",
        "loose": "broken",
        "six_even": "broken",
    }


@pytest.mark.parametrize(
    ("files", "path", "told"),
    [
        ({}, "Missing.lean", "no such file"),
        ({"notes.txt": "x"}, ".", "no Lean files"),
        ({"notes.txt": "x"}, "notes.txt", "not a Lean file"),
        ({"A.lean": "-- ok\n-- é\n".encode("latin-1")}, "A.lean", "A.lean:2 is not UTF-8"),
        ({"A.lean": "theorem a : True := sorry".encode("utf-16")}, "A.lean", "not UTF-8"),
        ({"A.lean": "theorem a : True := sorry".encode("utf-8-sig")}, "A.lean", "byte-order mark"),
        ({"A.lean": b" " * 20_000_001}, "A.lean", "larger than the limit"),
        ({"A.lean": "import Nowhere\n"}, "A.lean", "Nowhere"),
        ({"A.lean": "", "lean-toolchain": "leanprover/lean4:v4.3.0"}, "A.lean", "not supported"),
        ({"A.lean": "", "lean-toolchain": "leanprover/lean4:nightly-2031-01-01"}, "A.lean", "not installed"),
        ({"A.lean": "", "lakefile.toml": "name = ["}, ".", "lakefile is not valid"),
        ({"A.lean": "", "formalize.toml": "wrokers = 2"}, "A.lean", "no such setting"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(project, files, path, told):
    for name, text in files.items():
        project.write(name, text)
    before = project.tree()
    done = project.run("prove", path, code=2)
    assert told in done.err
    assert not done.out
    assert project.tree() == before
    assert not (project.root / ".formalize").exists()


def test_a_read_only_folder_is_refused(project):
    project.write("A.lean", "theorem a : True := sorry\n")
    project.root.chmod(0o555)
    assert "Cannot write" in project.run("prove", "A.lean", code=2).err
    project.root.chmod(0o755)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_run_leaves_no_process_and_the_next_carries_on(project, how):
    hard = "theorem hard (a b c n : Nat) (h : 2 < n) (ha : 0 < a) (hb : 0 < b) : a ^ n + b ^ n ≠ c ^ n := by\n  sorry\n"
    project.write("A.lean", f"theorem easy (n : Nat) : n ≤ n + 1 := by\n  sorry\n{hard}")
    process = project.start("prove", "A.lean", FORMALIZE_SEARCH_SECONDS="600")
    until(lambda: project.read("A.lean").count("sorry") == 1)
    assert "is supervising" in project.run("prove", "A.lean", code=2).err
    until(lambda: project.status().statuses["easy"] == "proved")
    children = descendants(process)
    assert any(child.name() in ("Checker", "lean") for child in children)
    process.send_signal(how)
    project.finish(process)
    until(lambda: gone(children))
    project.edit("A.lean", hard, hard.replace("theorem hard", "theorem other").replace("≠ c ^ n", "≥ 0"))
    project.run("drop", "hard")
    assert set(project.run("prove", "--json").statuses.values()) == {"proved"}


def test_doctor_and_the_language_server(project):
    project.lake(
        A="/-- Twice. -/\ndef double (n : Nat) : Nat := n + n\n",
        B="import P.A\ntheorem t (𝔞 : Nat) : /- 𝔽𝔽𝔽𝔽𝔽𝔽𝔽𝔽 -/ double 𝔞 = 𝔞 + 𝔞 := by\n  sorry\n",
    )
    report = project.run("doctor").out
    assert re.findall(r"^(.) (\w+):", report, re.MULTILINE) == [
        ("✓", "Toolchain"),
        ("✓", "Sandbox"),
        ("✓", "Proof"),
        ("·", "Key"),
        ("✓", "Project"),
    ]
    assert project.run("ask", "definition", "P/B.lean:2:39").out.strip() == "P/A.lean:2"


def test_comments_whose_line_ends_were_converted_twice(project):
    text = "-- é\r\r\n/- é\r\r\né -/\r\ntheorem a (n : Nat) : n ≤ n + 1 := by\r\n  sorry\r\n"
    project.write("A.lean", text)
    assert project.run("prove", "A.lean", "--model", "none", "--json").statuses == {"a": "proved"}
    assert project.read("A.lean").startswith(text.partition("sorry")[0])
