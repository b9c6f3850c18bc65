"""The direct search for a proof, and open goals as lemmas, on real Lean."""

import asyncio

import psutil

from formalize.lean.proving.automation import Lemmas, automate
from formalize.lean.proving.candidates import CandidateChecker, Constraints
from formalize.lean.proving.leads import leads
from formalize.lean.proving.splice import Candidate

DEFINITIONS = """
def least : Nat → Nat → Nat
  | a + 1, b + 1 => least a b + 1
  | _, _ => 0
def total : List Nat → Nat
  | [] => 0
  | x :: xs => x + total xs
def totalFrom (start : Nat) : List Nat → Nat
  | [] => start
  | x :: xs => totalFrom (start + x) xs
def squeeze : List Nat → List Nat
  | a :: b :: rest => if a = b then squeeze (b :: rest) else a :: squeeze (b :: rest)
  | short => short
inductive Steps : Nat → Prop
  | start : Steps 0
  | next : Steps n → Steps (n + 3)
@[ext] structure Point where (x y : Int)
def Point.flip (p : Point) : Point := ⟨p.y, p.x⟩
"""
EASY = [
    "(a b c : Nat) : least (least a b) c = least a (least b c)",
    "(n : Nat) (xs : List Nat) : totalFrom n xs = n + total xs",
    "(xs : List Nat) : (squeeze xs).length ≤ xs.length",
    "(n : Nat) (h : Steps n) : n % 3 = 0",
    "(p q : Point) : p.flip = q.flip ↔ p = q",
    "(n : Nat) : ∃ m, n ≤ m ∧ m < n + 1",
    "(f g : Nat → Nat) (h : ∀ n, f n = g n + 0) : f = g",
    "(a : Array Nat) (x : Nat) : (a.push x).toList.length = a.size + 1",
]


def checker(loaded, name):
    return CandidateChecker(loaded.client(name), loaded.snapshot.origin(name).skeleton, Constraints())


async def proof(loaded, name, seconds=60, **lemmas):
    found = await automate(checker(loaded, name), Lemmas(**lemmas), seconds, lambda kind, text: None)
    return found.proofs.get(0)


async def test_inductions_case_splits_and_logic_give_short_proofs_without_warnings(project, opened):
    project.write(
        "A.lean", DEFINITIONS + "".join(f"theorem t{i} {s} := by\n  sorry\n" for i, s in enumerate(EASY))
    )
    names = tuple(f"t{i}" for i in range(len(EASY)))
    async with opened("A.lean") as loaded:
        for name in names:
            script = await proof(loaded, name, unproved=names)
            assert script, name
            assert len(script.splitlines()) <= 10, script
            assert (await checker(loaded, name).check(Candidate({0: script}))).acceptable


async def test_only_the_lemmas_that_a_proof_needs_are_named_and_unproved_ones_come_second(project, opened):
    project.write(
        "A.lean",
        """
        opaque f : Nat → Nat
        theorem grows (n : Nat) : f n < f (n + 1) := sorry
        theorem starts : f 0 = 7 := sorry
        -- `grind` finds no pattern in this one.
        theorem patternless (n m : Nat) : n = m ∨ n ≠ m ∨ f 0 = 0 := sorry
        theorem goal (n : Nat) : f n ≠ f (n + 1) := by sorry
        theorem alone : f 0 + 0 = f 0 := by sorry
        """,
    )
    lemmas = ("patternless", "starts", "grows")
    async with opened("A.lean") as loaded:
        assert await proof(loaded, "goal", proved=lemmas) == "grind [grows]"
        assert await proof(loaded, "goal", 1, unproved=lemmas) is None
        assert await proof(loaded, "alone", pending=lemmas, unproved=lemmas) == "rfl"


async def test_each_open_goal_of_a_sketch_becomes_a_theorem_that_stands_alone(project, opened):
    project.write(
        "A.lean",
        """
        set_option autoImplicit false
        theorem Demo.twice {α : Type _} [Inhabited α] (xs : List α) (unused : Nat) :
            xs.reverse.head! = xs.getLast! ∧ (2 : Int) < 3 := by
          sorry
        """,
    )
    sketch = Candidate({0: "constructor\n· induction xs\n  · rfl\n  · sorry\n· sorry"})
    async with opened("A.lean") as loaded:
        step, numbers = await leads(checker(loaded, "Demo.twice"), sketch, "Demo.twice")
        assert step.startswith("theorem twice_step1 {α : Type _} [Inhabited α] (x : α) (xs : List α)")
        assert "(ih : " in step
        assert numbers == "theorem twice_step2 : (2 : Int) < (3 : Int)"
        alone = await CandidateChecker.for_text(
            loaded.client("Demo.twice"), f"{step} := sorry", Constraints(), invented=True
        )
        assert len(alone.skeleton.holes) == 1


def test_a_definition_of_a_dependency_unfolds(project, lake):
    project.write("../lib/lakefile.toml", 'name = "lib"\n[[lean_lib]]\nname = "Util"\n')
    project.write("../lib/Util.lean", "def twice (n : Nat) := n + n\n")
    project.lake(
        '[[require]]\nname = "lib"\npath = "../lib"\n',
        A="import Util\ntheorem tw (n : Nat) : twice n = 2 * n := by sorry\n",
    )
    lake(project.root, "build")
    project.run("prove", "--model", "none", FORMALIZE_SEARCH_SECONDS="30")
    assert "twice" in project.read("P/A.lean").partition(":=")[2]


async def test_a_search_that_gets_no_processor_for_a_while_keeps_its_time(project, opened):
    project.write("A.lean", DEFINITIONS + f"theorem t {EASY[0]} := by\n  sorry\n")
    async with opened("A.lean") as loaded:
        await checker(loaded, "t").baseline()
        checkers = [each for each in psutil.Process().children(recursive=True) if each.name() == "Checker"]
        assert checkers
        search = asyncio.create_task(proof(loaded, "t", seconds=6))
        await asyncio.sleep(0.15)
        for each in checkers:
            each.suspend()
        await asyncio.sleep(7)
        for each in checkers:
            each.resume()
        assert await search
