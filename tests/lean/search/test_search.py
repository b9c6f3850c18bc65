"""Library search, on real Lean."""

import pytest
from loopback import Reply, calls

from formalize.core.errors import Refused
from formalize.lean.search import nearest_names, search

OWN = """
def twirl : List Nat → List Nat
  | [] => []
  | x :: xs => twirl xs ++ [x]

/-- Spinning keeps the population. -/
theorem twirl_length (xs : List Nat) : (twirl xs).length = xs.length := sorry
"""


async def test_one_box_takes_names_patterns_and_plain_language(project, opened):
    project.write("A.lean", OWN)
    async with opened("A.lean") as loaded:

        async def names(query, limit=10):
            return [hit.name for hit in await search(loaded.workspace, loaded.snapshot, query, limit)]

        (hit,) = await search(loaded.workspace, loaded.snapshot, "List.length_map", 1)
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
        assert await names('"zzqx* (%') == []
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


def test_a_dependencys_built_modules_are_searched_though_not_imported(project, lake, tmp_path):
    (library := tmp_path / "extra" / "Extra").mkdir(parents=True)
    (library.parent / "lakefile.toml").write_text(
        'name = "extra"\n[[lean_lib]]\nname = "Extra"\nglobs = ["Extra.+"]\n'
    )
    (library / "Gadget.lean").write_text("def gadget := 3\ntheorem gadget_pos : 0 < gadget := by decide\n")
    # These two cannot be imported together.
    for name in ("One", "Two"):
        (library / f"{name}.lean").write_text("def main : IO Unit := pure ()\n")
    project.lake(f'[[require]]\nname = "extra"\npath = "{library.parent}"', A=OWN)
    lake(project.root, "build", "extra/Extra")
    done = project.run("search", "gadget", "is", "positive", "--json")
    first = done.json["hits"][0]
    assert (first["name"], first["module"]) == ("gadget_pos", "Extra.Gadget")
    assert "Indexing" in done.err
    again = project.run("search", "_ < gadget")
    assert again.out == "gadget_pos : 0 < gadget\n  -- Extra.Gadget\n"
    assert "Indexing" not in again.err


def test_a_prover_searches_and_is_told_the_nearest_real_names(project, model):
    project.write("A.lean", "theorem big : ∃ n : Nat, n * n = 1522756 := by\n  sorry\n")
    tools = {
        "check": {"proof": "have := Nat.mul_com\nsorry"},
        "search": {"query": "Std.HashMap.size_insert", "limit": 1},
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
