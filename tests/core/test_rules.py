from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from formalize.core import patch
from formalize.core.agenda import Memory, Situation, agenda
from formalize.core.attempt import Attempt, Outcome, Rung, foremost
from formalize.core.blueprint import Blueprint, resolve
from formalize.core.budget import SHORTEST_REPLY, Quote
from formalize.core.errors import Problem, Refused
from formalize.core.ladder import mark, rungs_left
from formalize.core.node import Hole, Node, Policy, Status
from formalize.core.plan import Lemma, docstring
from formalize.core.standings import Standing, Standings
from formalize.core.text import visible

HOLE = (Hole(1, ("⊢ False",)),)


def node(name, **fields):
    return Node(name, "theorem", "M", "M.lean", 1, name, name, goal_hash=name, **fields)


def tried(rung, outcome, goal_hash, context_hash="", diagnosis="", last=False):
    return Attempt("", rung, goal_hash, context_hash, outcome, diagnosis=diagnosis, last=last)


NAMES = st.sampled_from([f"n{i}" for i in range(7)])
PARENTS = st.lists(NAMES, max_size=2, unique=True).map(tuple)
FLAWS = st.sampled_from(
    [
        {},
        {},
        {},
        {"holes": HOLE},
        {"holes": HOLE},
        {"errors": ("x",)},
        {"axioms": ("bad",)},
        {"axioms": ("sorryAx",)},
    ]
)
NODES = st.builds(
    lambda name, uses, listed, text, flaws: replace(node(name, uses=uses, listed=listed, **flaws), text=text),
    *(NAMES, PARENTS, PARENTS, st.sampled_from("ab"), FLAWS),
)


@st.composite
def revisions(draw):
    """Blueprints, each revised from any earlier one. They may have cycles, and parents that do not exist."""
    found = [Blueprint(draw(st.lists(NODES, max_size=10)))]
    for _ in range(draw(st.integers(1, 6))):
        old, gone = draw(st.sampled_from(found)), draw(st.sets(NAMES, max_size=1))
        nodes = old.nodes | {each.name: each for each in draw(st.lists(NODES, max_size=2))}
        found.append(old.revised({name: each for name, each in nodes.items() if name not in gone}))
    return found


@given(revisions())
def test_a_node_is_proved_exactly_when_nothing_under_it_is_flawed(blueprints):
    for blueprint in blueprints:
        for name, standing in Standings(blueprint, Policy(), {}).items():
            under = blueprint.ordered(blueprint.under([name]))
            assert (standing.status == Status.PROVED) == (
                not any(n.holes or n.errors or n.axioms for n in under)
            )
            assert (name in blueprint.unfinished) == any(n.holes for n in under)
            assert blueprint.users(name) == [n for n in blueprint.nodes if name in blueprint.parents(n)]
        assert blueprint.unfinished <= blueprint.nodes.keys()


@given(revisions(), st.sets(NAMES, max_size=2))
def test_nothing_that_a_revision_changes_is_overlooked(blueprints, stuck):
    for old, new in pairwise(blueprints):
        before = Standings(old, Policy(), {})
        after = Standings(new, Policy(), dict.fromkeys(stuck, Standing(Status.STUCK)))
        assert {name for name in {*before, *after} if before.get(name) != after.get(name)} <= after.since(
            before
        )
        lone = {name for name in new.unfinished if not new.users(name)}
        assert lone - set(old.summits(old.unfinished)) <= new.may_be_summits(old)


@given(revisions(), st.data())
def test_an_agenda_that_remembers_is_the_same_as_one_made_afresh(blueprints, data):
    memory, history, authors = Memory(), {}, {}
    for blueprint in blueprints:
        name, rung, outcome = data.draw(st.tuples(NAMES, st.sampled_from(Rung), st.sampled_from(Outcome)))
        history = history | {
            name: [tried(Rung.AUTOMATION, Outcome.FAILED, name, ""), tried(rung, outcome, name, "")]
        }
        authors = authors | {data.draw(NAMES): "planner"}
        afresh = Situation(
            Standings(blueprint, Policy(), {}), history, authors, blueprint.unfinished, has_model=True
        )
        assert list(agenda(replace(afresh, memory=memory))) == list(agenda(afresh))


def test_names_resolve_by_their_ends():
    names = ["A.bound", "B.bound", "B.«Lemma 2.1»", "main@X", "main@Y", "rebound"]
    assert resolve("A.bound", names) == "A.bound"
    assert resolve("Lemma 2.1", names) == "B.«Lemma 2.1»"
    for ambiguous in ("bound", "main"):
        with pytest.raises(Problem, match="could mean"):
            resolve(ambiguous, names)
    with pytest.raises(Problem, match=r"Did you mean A\.bound"):
        resolve("A.buond", names)


def test_what_was_paid_for_is_not_tried_again_when_only_its_context_changes():
    hard = node("a", holes=HOLE, context_hash="old")
    history = [
        tried(rung, Outcome.FAILED, "a", "old", "why", rung == Rung.PROVER)
        for rung in (Rung.AUTOMATION, Rung.SEARCH, Rung.PROVER)
    ]
    assert mark(hard, history).status == Status.STUCK
    assert rungs_left(hard, history, True, True) == []
    assert rungs_left(replace(hard, context_hash="new"), history, True, True) == [
        Rung.AUTOMATION,
        Rung.SEARCH,
    ]
    assert rungs_left(replace(hard, goal_hash="other"), history, True, True, searches=False) == [
        Rung.AUTOMATION,
        Rung.PROVER,
    ]


def paid_work(nodes, failed=(), skip=(), **fields):
    blueprint = Blueprint(nodes)
    history = {n.name: [tried(Rung.AUTOMATION, Outcome.FAILED, n.goal_hash, "")] for n in nodes}
    for name in failed:
        history[name].append(
            tried(Rung.SEARCH if name in skip else Rung.PROVER, Outcome.FAILED, name, "", last=True)
        )
    marks = {n.name: found for n in nodes if (found := mark(n, history[n.name]))}
    authors = {name: "planner" for name in blueprint.nodes if name.startswith("lemma")}
    situation = Situation(
        Standings(blueprint, Policy(), marks),
        history,
        authors,
        set(blueprint.nodes) - set(skip),
        has_model=True,
        searches=False,
        **fields,
    )
    return [(task.rung, task.node, *task.without) for task in agenda(situation)]


def test_money_goes_down_a_plan_and_failures_go_to_the_refiner():
    lemma, top, other = (
        node("lemma", holes=HOLE),
        node("top", holes=HOLE, listed=("lemma",)),
        node("other", holes=HOLE),
    )
    assert paid_work([lemma, top]) == [(Rung.PROVER, "top")]
    assert paid_work([lemma, node("top", uses=("lemma",))]) == [(Rung.PROVER, "lemma")]
    assert paid_work([lemma, top, other], failed=["top"]) == [(Rung.REFINER, "top"), (Rung.DIRECT, "other")]
    assert paid_work([lemma, top], failed=["top"], rounds=0) == []


def test_a_conditional_proof_over_a_stuck_parent_is_redone_without_it():
    nodes = [node("base", holes=HOLE, listed=("x",)), node("x"), node("top", uses=("base",))]
    assert (Rung.AUTOMATION, "top", "base") in paid_work(
        nodes, failed=["base"], filled=lambda node: node.name == "top"
    )
    # It got stuck in a run with no model, and is out of this run's scope.
    assert paid_work(nodes, failed=["base"], skip=["base"], filled=bool) == [(Rung.AUTOMATION, "top", "base")]
    assert all(name != "top" for _, name, *_ in paid_work(nodes, failed=["base"]))


@given(st.floats(0, 1), st.floats(1e-7, 1e-4), st.floats(0, 3))
def test_a_granted_reply_fits_the_room(prompt, rate, room):
    quote = Quote(prompt, rate, 32_000)
    tokens = quote.affordable(room)
    assert tokens == 0 or (SHORTEST_REPLY <= tokens <= 32_000 and quote.cost(tokens) <= room)


TEXTS = st.lists(st.sampled_from(["a\n", "b\r\n", "  simp\n", "\n", "𝔽"]), max_size=12).map("".join)


@given(TEXTS, TEXTS)
def test_a_patch_applies_and_reverses(before, after):
    edits = patch.between(before, after)
    assert patch.apply(before, edits) == after
    assert patch.apply(after, patch.reverse(after, patch.record(before, edits))) == before


@given(TEXTS, TEXTS, TEXTS, TEXTS, st.integers(0, 2))
def test_one_edit_holds_every_difference(lead, old, new, trail, margin):
    before, after = lead + old + trail, lead + new + trail
    edit = patch.around(before, after, margin)
    assert patch.apply(before, [edit]) == after
    assert edit.text.count("\n") <= new.count("\n") + 2 * margin + 1


def test_a_diff_numbers_its_lines_as_the_file_does():
    before = "".join(f"line {number}\n" for number in range(1, 100))
    diff = patch.unified("A.lean", before, before.replace("line 50\n", "one\ntwo\n"))
    assert diff.split("\n")[2:] == [
        "@@ -48,5 +48,6 @@",
        *(" line 48", " line 49", "-line 50", "+one", "+two", " line 51", " line 52"),
    ]


def test_a_patch_is_found_among_lookalikes_after_the_file_moved_on():
    before = "theorem a : A := by\n  simp\n\ntheorem b : B := by\n  sorry\n"
    after = before.replace("sorry", "simp")
    hunks = patch.record(before, patch.between(before, after))
    moved = "theorem c : C := by\n  simp\n\n" + after
    assert patch.apply(moved, patch.reverse(moved, hunks)) == "theorem c : C := by\n  simp\n\n" + before
    with pytest.raises(Refused):
        patch.reverse(moved.replace("B := by\n  simp", "B := by\n  omega"), hunks)


@given(st.text("-/ a\n", min_size=1), st.text("-/ a"))
def test_prose_cannot_leave_its_docstring(prose, sketch):
    inner = docstring(Lemma("", prose, sketch)).removeprefix("/-- ").removesuffix(" -/\n")
    assert "-/" not in inner
    assert "/-" not in inner


def test_escape_codes_are_spelt_out():
    assert visible("a\x1b[2J\u202e\tb\r\n") == "a\\x1b[2J\\u202e\tb\n"


@given(st.sampled_from(Outcome))
def test_only_a_running_attempt_can_fail(outcome):
    attempt = tried(Rung.PROVER, outcome, "a")
    if outcome == Outcome.RUNNING:
        assert attempt.failed("why").outcome == Outcome.FAILED
    else:
        with pytest.raises(ValueError, match="cannot become failed"):
            attempt.failed("why")


def test_what_is_undecided_is_still_to_be_tried():
    hard = node("a", holes=HOLE)
    history = [
        tried(Rung.AUTOMATION, Outcome.FAILED, "a"),
        tried(Rung.PROVER, Outcome.UNDECIDED, "a", last=True),
    ]
    assert rungs_left(hard, history, True, True) == [Rung.PROVER, Rung.SEARCH]
    assert "undecided" in mark(hard, history).reason


def test_a_search_beside_a_model_is_in_front_only_once_it_has_won():
    model, search = Attempt("a", Rung.DIRECT, "a", started=1), Attempt("a", Rung.SEARCH, "a", started=2)
    assert foremost([model, search]) is model
    assert foremost([replace(model, ended=1.5), search]) is search
    assert foremost([model, won := replace(search, found="proof")]) is won
