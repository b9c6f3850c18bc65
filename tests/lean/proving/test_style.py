import pytest

from formalize.lean.proving.splice import wrapped
from formalize.lean.proving.style import Marked, cures


@pytest.mark.parametrize(
    ("linter", "step", "wanted"),
    [
        ("cases", "cases' h with a b", "rcases h with ⟨a, b⟩"),
        ("cases", "cases' le_total x y with a b", "rcases le_total x y with a | b"),
        ("cases", "cases' e : xs with y ys", "rcases e : xs with _ | ⟨y, ys⟩"),
        (
            "induction",
            "induction' n with k ih generalizing m",
            "induction n generalizing m\non_goal 2 => rename_i k ih",
        ),
        ("refine", "refine' le_trans (f _ h_1) _", "refine le_trans (f _ h_1) ?_"),
    ],
)
def test_a_tactic_of_lean_3_gets_todays_wording(linter, step, wanted):
    whole = 0, len(step)
    assert (whole, wanted) in cures(f"linter.style.{linter}", Marked(step, whole, "", [[whole]]))


def test_a_long_line_keeps_all_its_words():
    line = f"  exact f {'argument ' * 20}-- {'why it holds ' * 12}"
    lines = wrapped([line], 2)
    assert max(map(len, lines)) <= 98
    assert sorted(" ".join(lines).replace("--", "").split()) == sorted(line.replace("--", "").split())
