"""Library search, on real Lean."""

import os

import pytest
from loopback import Reply, calls
from mathlib import on_mathlib

from formalize.core.errors import Refused
from formalize.lean.search import nearest_names, search_goal

BUILT = os.environ.get("MATHLIB_PROJECT")
OWN = """
def twirl : List Nat → List Nat
  | [] => []
  | x :: xs => twirl xs ++ [x]

/-- Spinning keeps the population. -/
theorem twirl_length (xs : List Nat) : (twirl xs).length = xs.length := sorry

inductive Turn | half | whole
"""
GOALS = """
theorem two_holes (xs ys : List Nat) (a b : Nat) (h : 0 < b) : a % b < b ∧ (twirl xs).length ≤ (xs ++ ys).length :=
  ⟨sorry, sorry⟩

theorem later (xs : List Nat) : (twirl xs).length = xs.length + 0 := sorry

mutual
theorem first (a : Nat) : a ≤ a + 1 := sorry
theorem second (a b : Nat) : Nat.gcd a b = Nat.gcd b a := sorry
end
"""
GADGET = """
/-! # Gadgets

* `gadget_le`: the Zorblax inequality.
-/
def gadget := 3
theorem gadget_pos : 0 < gadget := by decide
theorem gadget_le : gadget ≤ 3 := by decide
@[deprecated gadget_pos (since := "2026-01-01")] theorem pos_gadget : 0 < gadget := gadget_pos

/-- A bound.

It is also known as **Müller's estimate**. -/
theorem cube_bound (n : Nat) : n * n * n < n * n * n + 7 := by omega
"""


async def test_one_box_takes_names_patterns_and_plain_language(project, opened):
    project.write("A.lean", OWN)
    async with opened("A.lean") as loaded:

        async def names(query, limit=10):
            return [hit.name for hit in (await loaded.search(query, limit)).hits]

        (hit,) = (await loaded.search("List.length_map", 1)).hits
        assert (hit.name, hit.module, hit.own) == ("List.length_map", "Init.Data.List.Lemmas", False)
        assert ".length = " in hit.statement
        assert "Nat.gcd_dvd_left" in await names("GCD_dvd_l")
        assert (await names("List.length (List.map _ _)"))[0] == "List.length_map"
        assert "Nat.dvd_trans" in await names("_ ∣ _ → _ ∣ _ → _ ∣ _")
        assert "Nat.dvd_refl" not in await names("_ ∣ _ → _ ∣ _", 200)
        commuting = await names("(a : Nat) * b = b * a")
        assert "Nat.mul_comm" in commuting
        assert not {"Int.mul_comm", "Nat.mul_assoc"} & set(commuting)
        assert (await names("reversing a list twice gives the same list"))[0] == "List.reverse_reverse"
        assert "Std.HashMap.size_insert" in await names("size of a hash map after inserting")
        assert len(await names("append")) == 10
        for query in ("twirl_len", "List.length (twirl _)", "spinning keeps the population"):
            assert (await names(query))[0] == "twirl_length"
        assert await names('"zzqx: (%') == []
        for query in (
            "",
            "x" * 2000,
            "Nat.no_such _",
            "_",
            "id (by run_tac pure ()) _",
            "_ = (by_elab default)",
        ):
            with pytest.raises(Refused):
                await names(query)
        for wrong, right in {
            "Nat.add_com": "Nat.add_comm",
            "List.map_length": "List.length_map",
            "reverse_reverse": "List.reverse_reverse",
            "twirl_lenght": "twirl_length",
        }.items():
            assert right in dict(await nearest_names(loaded.workspace, loaded.snapshot, wrong))

        # Loogle's syntax
        assert set(await names("Nat.gcd, Nat.lcm")) >= {"Nat.gcd_mul_lcm", "Nat.lcm_mul_gcd"}
        assert "Nat.gcd_comm" in (commuting := await names('Nat.gcd, "COMM"'))
        assert all("comm" in name.lower() for name in commuting)
        assert await names('"twirl", List.length') == ["twirl_length"]
        assert await names('"100%"') == []
        assert "Nat.mod_eq_of_lt" in await names('_ < _, "Nat.mod_eq_of"', 200)
        for turnstile in ("⊢", "|-"):
            assert await names(f'{turnstile} _ < _, "Nat.mod_eq_of"') == []
            assert "Nat.mod_lt" in await names(f"{turnstile} _ % _ < _")
        for query in ("(?a -> ?b) -> List ?a -> List ?b", "List ?a → (?a → ?b) → List ?b"):
            assert "List.map" in (found := await names(query, 200))
            assert "List.filter" not in found
        assert "List.mem_map" in await names("∃ x, _ ∧ _ = _, List.map", 30)
        assert (await names("Nat.gcd"))[0] == "Nat.gcd"
        assert "Nat.Coprime.gcd_eq_one" in await names("Nat.gcd", 200)

        # Names that do not exist, and some that do although the index lacks them
        for wrong, right in {
            "Nat.add_com": "Nat.add_comm",
            "List.length_mapp": "List.length_map",
            "twirl_lenght": "twirl_length",
        }.items():
            found = await loaded.search(wrong)
            assert (found.unknown, found.hits[0].name) == ((wrong,), right)
        assert (await loaded.search("Nat.gcdd, Nat.lcm")).unknown == ("Nat.gcdd",)
        assert (await loaded.search("Zzz.qqq_www")).text == "No declaration is named `Zzz.qqq_www`."
        with pytest.raises(Refused, match=r"named `Nat.gcdd`. The nearest are `Nat.gcd`"):
            await names("Nat.gcdd _ _")
        for real in ("length_map", "Nat.rec", "List.map.eq_def", "inferInstance", "Turn.half"):
            found = await loaded.search(real)
            assert not found.note and found.hits[0].name.endswith(real)


async def test_search_from_a_goal_gives_what_lean_can_use_there(project, opened):
    project.write("A.lean", OWN + GOALS)
    async with opened("A.lean") as loaded:

        async def tactics(name, hole=1, avoided=()):
            found = await search_goal(loaded.workspace, loaded.snapshot, name, hole, 10, avoided)
            return [hit.tactic for hit in found.hits]

        assert (await tactics("two_holes"))[0] == "exact Nat.mod_lt"
        assert "rw [twirl_length]" in (second := await tactics("two_holes", 2))
        assert "rw [List.length_append]" in second
        assert not [each for each in second if "later" in each or "two_holes" in each or "Array" in each]
        assert "rw [twirl_length]" not in await tactics("two_holes", 2, {"twirl_length"})
        assert (await tactics("second"))[0] == "exact Nat.gcd_comm"
        for name, hole in (("twirl", 1), ("two_holes", 3)):
            with pytest.raises(Refused):
                await tactics(name, hole)


async def test_a_dependencys_built_modules_are_searched_though_not_imported(project, opened, lake, tmp_path):
    (library := tmp_path / "extra" / "Extra").mkdir(parents=True)
    (library.parent / "lakefile.toml").write_text(
        'name = "extra"\n[[lean_lib]]\nname = "Extra"\nglobs = ["Extra.+"]\n'
    )
    (library / "Gadget.lean").write_text(GADGET, encoding="utf-8")
    project.write(
        library.parent / "docs" / "100.yaml", "1:\n  title: The Quux Principle\n  decl: gadget_pos\n"
    )
    project.write(library.parent / "docs" / "overview.yaml", "not: [yaml")
    # These two cannot be imported together.
    for name in ("One", "Two"):
        (library / f"{name}.lean").write_text("def main : IO Unit := pure ()\n")
    project.lake(
        f'[[require]]\nname = "extra"\npath = "{library.parent}"',
        A=OWN + "theorem cubes (k : Nat) : k * k * k < k * k * k + 7 := sorry\n",
    )
    lake(project.root, "build", "extra/Extra")
    done = project.run("search", "gadget", "is", "positive", "--json")
    first = done.json["hits"][0]
    assert (first["name"], first["module"]) == ("gadget_pos", "Extra.Gadget")
    assert "Indexing" in done.err
    again = project.run("search", "_ < gadget")
    assert again.out == "gadget_pos : 0 < gadget\n  -- Extra.Gadget\n"
    assert "Indexing" not in again.err
    missing = project.run("search", "gadget_poss", "--json").json
    assert (missing["unknown"], missing["hits"][0]["name"]) == (["gadget_poss"], "gadget_pos")
    assert project.run("search", "--goal", "cubes", "-n", "1").out.endswith(
        "Extra.Gadget: A bound.\n  -- exact cube_bound\n"
    )
    project.run("search", code=2)
    async with opened() as loaded:
        for query, name in {
            "Zorblax inequality": "gadget_le",
            "Muller estimate": "cube_bound",
            "quux principle": "gadget_pos",
        }.items():
            assert (await loaded.search(query)).hits[0].name == name
        assert (await loaded.search("pos_gadget")).text.startswith(
            "`pos_gadget` is deprecated: use `gadget_pos`.\n\ngadget_pos :"
        )


def test_a_prover_searches_and_is_told_the_nearest_real_names(project, model):
    project.write("A.lean", "theorem big : ∃ n : Nat, n * n = 1522756 := by\n  sorry\n")
    tools = {
        "submit": {"proof": "exact Nat.mul_com"},
        "search": {"query": "Std.HashMap.size_insertt", "limit": 1},
        "propose_import": {"module": "Std.Data.HashMap.Lemmas", "reason": "for the size of a map"},
    }
    replies = [
        Reply([{"tool": tool, "input": given} for tool, given in tools.items()]),
        calls("submit", proof="exact ⟨1234, rfl⟩"),
    ]
    model.answer = lambda _: replies.pop(0)
    project.run("prove", "A.lean", FORMALIZE_AUTOMATION_SECONDS="0.3")
    told = model.requests[1].last
    assert "The nearest real names to `Nat.mul_com`:\n  Nat.mul_comm (n m : Nat)" in told
    assert "named `Std.HashMap.size_insertt`. The nearest are:\n\nStd.HashMap.size_insert." in told
    assert "-- Std.Data.HashMap.Lemmas (not imported" in told
    assert "The operator has been asked" in told
    assert "import" not in (before := project.read("A.lean"))

    assert "The import for big waits" in project.run("status").out
    assert "+import Std.Data.HashMap.Lemmas" in project.run("approve", "big", "--dry-run").out
    assert "Imported Std.Data.HashMap.Lemmas in A.lean." in project.run("approve", "big").out
    assert project.read("A.lean") == f"import Std.Data.HashMap.Lemmas\n\n{before}"
    status = project.status()
    assert (status.statuses, status.json["proposals"]) == ({"big": "proved"}, [])
    project.run("undo")
    assert project.read("A.lean") == before


@pytest.mark.skipif(not BUILT, reason="MATHLIB_PROJECT does not name a built project on Mathlib")
async def test_mathlib_is_searched_in_every_way(project, opened):
    on_mathlib(project.root, BUILT, "theorem t (a b : ℝ) : |a + b| ≤ |a| + |b| := sorry\n")
    async with opened() as loaded:
        for query, right in {
            "pigeonhole principle": "Fintype.exists_ne_map_eq_of_card_lt",
            "AM-GM": "two_mul_le_add_sq",
            "∑ i ∈ _, (_ + _)": "Finset.sum_add_distrib",
            "|-_| = _": "abs_neg",
            "Finset.sum_range_succc": "Finset.sum_range_succ",
        }.items():
            assert right in [hit.name for hit in (await loaded.search(query)).hits]
        assert not (await loaded.search("mul_zero")).unknown
        assert (await search_goal(loaded.workspace, loaded.snapshot, "t")).hits[
            0
        ].tactic == "exact abs_add_le"
