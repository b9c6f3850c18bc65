"""Counterexamples, on real Lean."""

import textwrap

from formalize.lean.proving.candidates import Constraints
from formalize.lean.proving.counterexample import contradictory, negation, refute

DEFINITIONS = """
inductive Tree (α : Type u) | leaf | node (l : Tree α) (x : α) (r : Tree α)
def Tree.mirror : Tree α → Tree α | .leaf => .leaf | .node l x r => .node r.mirror x l.mirror
def halvings (n : Nat) : Nat := if n < 2 then 0 else halvings (n / 2) + 1
def ack : Nat → Nat → Nat
  | 0, n => n + 1
  | m + 1, 0 => ack m 1
  | m + 1, n + 1 => ack m (ack (m + 1) n)
def weave : List Int → List Int → List Int
  | [], ys => ys
  | xs, [] => xs
  | x :: xs, y :: ys => if x < y then x :: weave xs (y :: ys) else y :: weave (x :: xs) ys
def Even (n : Nat) : Prop := ∃ k, n = 2 * k
structure Point where (x y : Int)
"""
FALSE = {
    "(t : Tree α) : t.mirror = t": "α = Nat, t = Tree.node Tree.leaf 0 (Tree.node Tree.leaf 0 Tree.leaf)",
    "(f : Nat → Nat) (xs : List Nat) : xs.map f = xs": "f = fun y => 0, xs = [1]",
    "(a b : Int) (h : a < b) : a * a < b * b": "a = -1, b = 0",
    "(n : Nat) (i : Fin n) : i.val + 1 < n": "n = 1, i = 0",
    "(xs : Array Nat) (i : Nat) (h : i < xs.size) : xs[i] ≤ xs.size": "xs = #[2], i = 0",
    "(x : BitVec 8) : x < x + 1": "x = 255",
    "(p q : Prop) (h : p ∨ q) : p": "p = False, q = True",
    "[DecidableEq α] (xs : List α) (a : α) : a ∉ xs.erase a": "α = Nat, xs = [0, 0], a = 0",
    "(n : Nat) : halvings n < 3": "n = 8",
    "(n : Nat) : Even n": "n = 1",
    "(p : Point) : p.x = p.y": "p = { x := 0, y := 1 }",
    "(s t : String) : s ++ t = t ++ s": 's = "a", t = "b"',
    "(xs : List Nat) : xs.length < 7": "xs = [0, 0, 0, 0, 0, 0, 0]",
    "(x : Rat) : x ≤ x * x": "x = 1 / 2",
    "(xs : List Int) : weave xs [1] = 1 :: xs": "xs = [0]",
    "(xs ys : List Nat) (h : xs = ys) : xs.length + ys.length < 12": "xs = [0, 0, 0, 0, 0, 0], ys = [0, 0, 0, 0, 0, 0]",
    ": 2 + 2 = 5": "",
}
TRUE = [
    # Computing this one takes for ever.
    "(m n : Nat) : n < ack m n",
    "(t : Tree α) : t.mirror.mirror = t",
    # No small value is a witness, and none refutes the hypothesis.
    "(n : Nat) : ∃ m, m > n + 100",
    "(k : Nat) (h : ∀ n, n < 50 + k) : k = 1",
]


def module(statements):
    return DEFINITIONS + "".join(f"theorem t{i} {text} := by sorry\n" for i, text in enumerate(statements))


def declaration(loaded, name):
    return loaded.snapshot.origin(name).command.report.declarations[0]


async def disproof(loaded, name, seconds=20, **options):
    constraints = Constraints(banned=dict.fromkeys(loaded.blueprint.unfinished, "is not proved"))
    return await refute(
        loaded.client(name), negation(declaration(loaded, name)), constraints, seconds, **options
    )


async def test_the_smallest_counterexample_is_shown_in_the_statements_names(project, opened):
    project.write("A.lean", module(FALSE))
    async with opened("A.lean") as loaded:
        found = [await disproof(loaded, f"t{i}") for i in range(len(FALSE))]
    assert [each and each[1] for each in found] == list(FALSE.values())


async def test_no_true_statement_is_refuted(project, opened):
    project.write("A.lean", module(TRUE))
    async with opened("A.lean") as loaded:
        for i in range(len(TRUE)):
            assert await disproof(loaded, f"t{i}", 1.5) is None
            assert await disproof(loaded, f"t{i}", quick=True) is None


async def test_an_unproved_lemma_lends_nothing_to_a_disproof(project, opened):
    project.write(
        "A.lean",
        """
        opaque secret : Nat
        @[simp] theorem guess : secret = 1 := sorry
        theorem claim : secret = 2 := sorry
        """,
    )
    async with opened("A.lean") as loaded:
        assert await disproof(loaded, "claim") is None


async def test_hypotheses_that_cannot_hold_are_noticed(project, opened):
    project.write(
        "A.lean", module(["(n : Nat) (h : 3 < n) (h' : n < 2) : n = 9", "(n : Nat) (h : 3 < n) : n = 9"])
    )
    async with opened("A.lean") as loaded:
        found = [
            await contradictory(loaded.client(n), declaration(loaded, n), Constraints(), 20)
            for n in ("t0", "t1")
        ]
    assert found == [True, False]


def test_a_false_target_is_refuted_and_its_file_is_left_alone(project):
    text = textwrap.dedent(DEFINITIONS) + "theorem wrong (n m : Nat) : n - m + m = n := by\n  sorry\n"
    project.write("A.lean", text.encode())
    assert project.run("prove", "A.lean", "--model", "none", "--json", code=1).statuses["wrong"] == "refuted"
    assert "n = 0, m = 1" in project.run("show", "wrong").out
    assert project.read("A.lean") == text
