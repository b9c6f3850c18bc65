"""Lemma discovery, on real Lean."""

import re

from formalize.lean.proving.automation import Lemmas
from formalize.lean.proving.candidates import CandidateChecker, Constraints
from formalize.lean.proving.discovery import discover

# Lean's library knows nothing of this type.
STACK = """
inductive Stack (α : Type u) | empty | push (top : α) (rest : Stack α)
namespace Stack

def onto : Stack α → Stack α → Stack α
  | empty, t => t
  | push x s, t => push x (onto s t)

def flip : Stack α → Stack α
  | empty => empty
  | push x s => onto (flip s) (push x empty)

theorem flip_twice (s : Stack α) : flip (flip s) = s := by
  sorry

end Stack
"""
PATIENT = {"FORMALIZE_AUTOMATION_SECONDS": "0.5", "FORMALIZE_SEARCH_SECONDS": "200"}


async def discovered(loaded, name, taken=(), seconds=200):
    checker = CandidateChecker(loaded.client(name), loaded.snapshot.origin(name).skeleton, Constraints())
    return await discover(checker, Lemmas(), taken, seconds, lambda kind, text: None)


def test_discovered_lemmas_become_nodes_and_the_file_builds_without_warnings(project, lake):
    project.lake(Stack=STACK)
    done = project.run("prove", "--model", "none", "--json", **PATIENT)
    assert set(done.statuses.values()) == {"proved"}
    added = set(re.findall(r"^theorem (\S+)", project.read("P/Stack.lean"), re.MULTILINE)) - {"flip_twice"}
    used = {parent for node in done.nodes.values() for parent in node["uses"]}
    assert any(name.startswith("flip_onto") for name in added)
    assert {f"Stack.{name}" for name in added} <= used
    assert "warning" not in lake(project.root, "build")


async def test_a_function_is_identified_with_the_librarys_under_a_name_that_is_free(project, opened):
    project.write(
        "A.lean",
        """
        def copies : Nat → Nat → Nat
          | 0, _ => 0
          | n + 1, m => m + copies n m
        theorem swapped (a b c : Nat) : copies a (copies b c) = copies c (copies a b) := by sorry
        """,
    )
    async with opened("A.lean") as loaded:
        found = (await discovered(loaded, "swapped", taken=["Later.copies_eq_mul"])).candidate
    assert found.helpers.startswith("theorem copies_eq_mul' (n m : Nat) : copies n m = n * m := by")
    assert found.helpers.count("theorem") == 1


async def test_a_conditional_lemma_is_found(project, opened):
    project.write(
        "A.lean",
        """
        inductive Tally | none | more (t : Tally)
        def Tally.fits : Tally → Tally → Bool
          | .none, _ => true
          | .more _, .none => false
          | .more a, .more b => a.fits b
        def ascending : List Tally → Bool
          | a :: b :: rest => a.fits b && ascending (b :: rest)
          | _ => true
        def file (a : Tally) : List Tally → List Tally
          | [] => [a]
          | b :: rest => if a.fits b then a :: b :: rest else b :: file a rest
        theorem keeps (a : Tally) (ts : List Tally) (h : ascending ts = true) : ascending (file a ts) = true := by
          sorry
        """,
    )
    async with opened("A.lean") as loaded:
        found = (await discovered(loaded, "keeps")).candidate
    assert re.search(r"\(h : Tally.fits (\S+) (\S+) = false\) :\s+Tally.fits \2 \1 = true", found.helpers), (
        found
    )


async def test_a_failed_search_says_what_it_proved_and_where_it_was_stuck(project, opened):
    project.write(
        "A.lean",
        """
        opaque weight : Nat → Nat
        def size : List Nat → Nat
          | [] => 0
          | _ :: xs => size xs + 1
        def load : List Nat → Nat
          | [] => 0
          | x :: xs => weight x + load xs
        theorem unknowable (xs : List Nat) : size xs ≤ load xs := by sorry
        """,
    )
    async with opened("A.lean") as loaded:
        found = await discovered(loaded, "unknowable", seconds=15)
        assert not found.candidate.proofs
        assert "theorem size_eq_length (xs : List Nat) : size xs = List.length xs" in found.proved
        assert "weight n + load xs" in found.stuck[0]
        await CandidateChecker.for_text(
            loaded.client("unknowable"), f"{found.stuck[0]} := sorry", Constraints(), invented=True
        )
