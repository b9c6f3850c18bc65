"""The checker, the gate and what is written, on real Lean."""

import asyncio

import psutil
import pytest

from formalize.core.errors import Refused
from formalize.lean.project.assembly import Assembler
from formalize.lean.project.langserver import LanguageServer
from formalize.lean.project.reader import Reader
from formalize.lean.proving.candidates import CandidateChecker, Constraints
from formalize.lean.proving.polish import polish
from formalize.lean.proving.splice import Candidate
from formalize.lean.runtime.scratch import NoCache


def checker(loaded, name, **constraints):
    return CandidateChecker(
        loaded.client(name), loaded.snapshot.origin(name).skeleton, Constraints(**constraints)
    )


async def written(loaded, name, script, helpers=""):
    at = checker(loaded, name)
    candidate, outcome = await polish(at, Candidate({0: script}, helpers))
    assert outcome.acceptable, outcome
    await loaded.fill(name, candidate)
    return loaded.blueprint[name].text


async def test_the_gate_stops_text_before_it_is_elaborated(project, opened):
    project.write(
        "A.lean",
        'import Lean\nmacro "wrap" t:doSeq : tactic => `(tactic| run_tac $t)\ntheorem t : 1 = 1 := sorry\n',
    )
    proofs = [
        "run_tac pure ()",
        "wrap pure ()",
        "exact by_elab pure (Lean.mkConst `x)",
        "exact unsafe rfl",
        "native_decide",
        "decide +native",
        "decide (config := { native := true })",
        "simp (maxSteps := Nat.succ 3)",
        "set_option debug.skipKernelTC true in rfl",
        'have := include_str "A.lean"\nrfl',
        "let rec @[simp] x : True := trivial\nrfl",
        "exact sorryAx _ false",
        "rfl)\ntheorem u : True := (by trivial",
        "rfl\n#exit",
        "rfl /-",
    ]
    helpers = [
        "axiom a : False",
        "instance : Add Nat := ⟨Nat.mul⟩",
        'notation "x" => 1',
        "@[simp] theorem h : True := trivial",
        "set_option autoImplicit true",
        "open Nat in @[simp] theorem h : True := trivial",
        "open Nat in set_option autoImplicit true in theorem h : True := trivial",
        "variable (h : False) in theorem g : True := trivial",
        "def d := 1",
        "#eval 1",
        "namespace N",
        "theorem h._unsafe_rec : True := trivial",
        "theorem h : True := by run_tac pure ()",
        "/-- takes the theorem's place -/",
        "theorem h : True := trivial /-",
    ]
    async with opened("A.lean") as loaded:
        at = checker(loaded, "t")
        for candidate in [*(Candidate({0: p}) for p in proofs), *(Candidate({0: "rfl"}, h) for h in helpers)]:
            outcome = await at.check(candidate)
            assert outcome.errors and outcome.errors[0].startswith("Refused"), (candidate, outcome.errors)
        honest = [
            "simp (config := { maxSteps := 50, decide := true })",
            "decide +kernel",
            'have _ := "run_tac #eval" -- sorry\nrfl',
            "exact (rfl : #[1].size = 1)",
        ]
        for script in honest:
            assert (
                outcome := await at.check(
                    Candidate({0: script}, "open Nat in\n/-- Doc. -/\nprivate theorem h : True := trivial")
                )
            ).closes, outcome.errors


async def test_a_check_sees_what_the_real_build_would(project, opened):
    project.write(
        "A.lean",
        """
        def f (n : Nat) := n + 0
        @[simp] theorem f_eq (n : Nat) : f n = n := rfl
        theorem with_aux : True := trivial where aux : 2 = 2 := rfl
        theorem dsimped (n : Nat) : f n = n := by sorry
        theorem uses_aux : 2 = 2 := sorry
        section
        variable (h : 1 < 0)
        def pulls : Fin 0 := ⟨1, sorry⟩
        example : 2 < 0 := by sorry
        end
        theorem loops : ∀ n : Nat, n < 0
          | n => sorry
        theorem captured : step = step := rfl
        theorem early : 3 = 3 := by sorry
        theorem late : id step = step := rfl
        """,
    )
    async with opened("A.lean") as loaded:

        async def errors(name, script):
            return " ".join((await checker(loaded, name).check(Candidate({0: script}))).errors)

        assert not await errors("dsimped", "dsimp")
        assert not await errors("uses_aux", "exact with_aux.aux")
        assert "changes what `pulls` declares" in await errors("pulls", "exact h")
        assert not await errors(next(name for name in loaded.blueprint.nodes if "example" in name), "omega")
        assert "terminat" in await errors("loops", "exact loops n")
        assert "Unknown" in await errors("early", "exact late ▸ rfl")
        with pytest.raises(Refused):
            await written(loaded, "early", "exact step", "theorem step : 3 = 3 := rfl")


async def test_what_is_written_is_short_laid_out_and_free_of_warnings(project, opened, launcher):
    text = """
        theorem search (a b : Nat) : a + b = b + a := by
          sorry
        theorem term (p q : Prop) (hp : p) (hq : q) : p ∧ q := ⟨sorry, hq⟩ -- mine
        theorem argument (n : Nat) : n = n := id sorry
        theorem unused (n : Nat) (h : 0 < n) : n ≤ n + 1 := by
          sorry
        theorem block (xs : List Nat) :
            xs.length + 0 = xs.length := sorry
        theorem bullet (n : Nat) : n = n ∧ True := by
          constructor
          · sorry
          · trivial
        theorem each (b : Bool) : (b && b) = b := by cases b <;> sorry
        """
    project.write("A.lean", text)
    async with opened("A.lean") as loaded:
        assert (await written(loaded, "search", "skip\nsimp? [Nat.add_comm, Nat.mul_comm]")).endswith(
            "by\n  simp only [Nat.add_comm]"
        )
        assert (await written(loaded, "term", "exact hp")).endswith("⟨hp, hq⟩")
        assert (await written(loaded, "argument", "exact Eq.refl n")).endswith("id (Eq.refl n)")
        assert (await written(loaded, "unused", "exact Nat.le_succ n")).endswith(
            "by\n  have _ := h\n  exact Nat.le_succ n"
        )
        cases = "cases xs with\n| nil => rfl\n| cons => rfl"
        assert (await written(loaded, "block", cases)).endswith(
            ":= by\n  cases xs with\n  | nil => rfl\n  | cons => rfl"
        )
        assert "  · symm\n    exact" not in await written(loaded, "bullet", "symm\ntry exact rfl")
        assert (await written(loaded, "each", "rfl")).endswith("cases b <;> rfl")
    compiled = await asyncio.create_subprocess_exec(
        launcher.toolchain.program("lean"), project.root / "A.lean", stdout=-1
    )
    assert (await compiled.communicate())[0] == b""
    assert "⟨hp, hq⟩ -- mine\n" in project.read("A.lean")


async def test_a_checker_that_hangs_dies_or_swells_decides_nothing_and_is_replaced(project, opened):
    project.write(
        "A.lean",
        """
        import Lean
        elab "hang" : tactic => IO.sleep 600000
        elab "swell" : tactic => do
          let big ← IO.mkRef (Array.replicate (2 ^ 27 + (← IO.monoMsNow) % 2) 0)
          IO.sleep 600000
          big.modify (·.push 1)
        theorem t : 1 = 1 := by sorry
        """,
    )
    async with opened("A.lean", checker_memory_gib=0.8) as loaded:
        at, good = checker(loaded, "t"), Candidate({0: "rfl"})
        assert (await at.check(good)).acceptable
        hung = await at.check(Candidate({0: "rfl\nhang"}), 0.1)
        swollen = await at.check(Candidate({0: "swell\nrfl"}))
        assert "no answer" in hung.undecided and "memory" in swollen.undecided and not hung.closes
        assert "memory" in swollen.errors[0]
        assert (await at.check(good)).acceptable
        for process in psutil.Process().children(recursive=True):
            if process.name() == "lean":
                process.kill()
        await at.check(good)
        assert (await at.check(good)).acceptable


async def test_only_what_a_change_affects_is_checked_again(project, opened):
    project.lake(
        A="def f (n : Nat) := n + 1\ntheorem base (n : Nat) : n < f n := by simp [f]\ntheorem other : 1 = 1 := by decide\n",
        B="import P.A\ntheorem user : 3 < f 3 := base 3\ntheorem apart : 2 = 2 := by decide\n",
    )
    async with opened(checkers=3) as loaded:
        filed = []
        file_verdicts = loaded.store.cache.file_verdicts
        loaded.store.cache.file_verdicts = lambda verdicts: (filed.extend(verdicts), file_verdicts(verdicts))

        async def after(old, new):
            filed.clear()
            project.edit("P/A.lean", old, new)
            await loaded.refresh()
            return len(filed), {
                name: each.status for name, each in loaded.standings().items() if each.status != "proved"
            }

        key = loaded.snapshot.modules["P.B"].source.checker_key
        assert await after("simp [f]", "sorry") == (1, {"base": "open", "user": "conditional"})
        assert loaded.snapshot.modules["P.B"].source.checker_key == key
        assert await after("n < f n", "n ≠ f n") == (2, {"base": "open", "user": "broken"})
        assert await after("n ≠ f n := by sorry", "n < f n := by simp [f]") == (0, {})


async def test_a_new_proof_or_lemma_starts_no_checker_downstream(project, opened):
    hole = "theorem {} (n : Nat) : n < f n := by\n  sorry\n".format
    project.lake(
        A="def f (n : Nat) := n + 1\n" + hole("a1") + hole("a2") + hole("a3"),
        B="import P.A\n" + hole("b"),
        C="import P.B\n" + hole("c") + "theorem late : id step = step := rfl\n",
    )
    async with opened(checkers=1) as loaded:
        pool, helper = loaded.workspace.pool, "theorem {} (n : Nat) : n < f n := Nat.lt_succ_self n".format
        await checker(loaded, "a1").baseline()
        started = pool.started
        await written(loaded, "a1", "simp [f]")
        await written(loaded, "a2", "exact below n", helper("below"))
        assert pool.started == started
        with pytest.raises(Refused, match="late"):
            await written(loaded, "a3", "exact step n", helper("step"))
        # The module between them is not compiled again, and the lemma is there all the same.
        started = pool.started
        await written(loaded, "c", "exact below n")
        assert (pool.started - started, loaded.standings()["c"].status) == (1, "proved")
        project.edit("P/A.lean", "below (n : Nat) : n < f n", "below (n : Nat) (_h : 0 < n) : n < f n")
        await loaded.refresh()
        assert [loaded.standings()[name].status for name in ("a2", "b", "c")] == ["broken", "open", "broken"]


async def test_a_file_reads_the_same_after_edits_as_afresh(project, opened):
    project.write(
        "A.lean",
        """
        def f (n : Nat) := n + 1
        theorem a (n : Nat) : n < f n := by sorry
        theorem b : 1 < f 1 := by
          sorry -- uses: a
        theorem c : 2 < f 2 := by sorry
        theorem wrong : 1 = 2 := by decide
        theorem d : 3 < f 3 := by sorry
        """,
    )
    edits = [
        ("3 := by sorry", "3 := by\n  exact a 3"),
        ("n := by sorry", "n := by\n  simp\n    [f]"),
        ("1 = 2 := by decide", "1 = 1 := by decide"),
        ("2 := by sorry", "2 := by\n\n  exact missing"),
        ("exact missing", "exact a 2"),
        ("simp\n    [f]", "simp [f]"),
        ("uses: a", "uses: f"),
        ("simp [f]", "sorry"),
    ]
    async with opened("A.lean") as loaded:
        for old, new in edits:
            project.edit("A.lean", old, new)
            await loaded.refresh()
            loaded.store.cache.remember("module A", "", "")
            modules = await Reader(loaded.workspace, NoCache(), print).read(loaded.workspace.graph.texts, {})
            kept, fresh = loaded.snapshot.modules["A"].reading, modules["A"].reading
            assert (kept.interface, kept.context) == (fresh.interface, fresh.context)
            assert loaded.blueprint.nodes == Assembler().snapshot(modules).blueprint.nodes


async def test_a_theorem_that_matters_without_being_named_is_followed_across_modules(project, opened):
    project.lake(
        A="""
        @[irreducible] def f (n : Nat) := n + 1
        theorem rule : f 1 = 3 := sorry
        attribute [simp] rule
        theorem Only.one : True := trivial
        """,
        B="import P.A\ndef two : {n // f 1 = n} := ⟨2, by simp⟩\ntheorem also : f 1 = 2 := by simp\n",
        C="import P.A\nopen Only\n",
    )
    async with opened() as loaded:
        assert [loaded.standings()[name].status for name in ("two", "also")] == ["broken"] * 2
        project.edit("P/A.lean", "f 1 = 3", "f 1 = 2")
        await loaded.refresh()
        assert [loaded.standings()[name].status for name in ("two", "also")] == ["conditional"] * 2
        assert not loaded.blueprint.faults
        project.edit("P/A.lean", "Only.one", "Other.one")
        await loaded.refresh()
        assert "unknown namespace" in loaded.blueprint.faults[0]


async def test_a_match_that_statements_share_across_modules_is_followed(project, opened):
    stated = "theorem {} (n : Nat) : (match n with | 0 => 1 | k + 1 => k + 1) ≠ 0 := by\n  sorry\n".format
    project.lake(A=stated("a"), B="import P.A\n" + stated("b"), C="import P.B\ntheorem c : 1 ≠ 0 := b 0\n")
    async with opened() as loaded:
        project.write("P/A.lean", "theorem a : True := trivial\n")
        project.edit("P/C.lean", "1 ≠ 0 := b 0", "2 ≠ 0 := b 2")
        await loaded.refresh()
        assert loaded.standings()["c"].status == "conditional"


async def test_the_language_server_answers_past_wide_letters(project, opened):
    project.write(
        "A.lean",
        "/-- Twice. -/\ndef double (n : Nat) := n + n\ntheorem t (𝔞 : Nat) : /- 𝔽𝔽𝔽𝔽𝔽𝔽𝔽𝔽 -/ double 𝔞 = 𝔞 + 𝔞 := by\n  sorry\n",
    )
    async with opened("A.lean") as loaded:
        server, source = LanguageServer(loaded.workspace), loaded.snapshot.modules["A"].source
        try:
            assert "Twice." in await server.hover(source, 3, 39)
            assert await server.definition(source, 3, 39) == "A.lean:2"
            assert await server.goal(source, 4, 3) == "𝔞 : Nat\n⊢ double 𝔞 = 𝔞 + 𝔞"
            assert (await server.outline(source)).split() == ["2", "double", "3", "t"]
        finally:
            await server.close()
