"""A dashboard over a store that is filled by hand, for what needs no Lean. No clock or path shows in it."""

from dataclasses import replace

from formalize.app.actions.requests import (
    Assume,
    Change,
    FindDeclarations,
    FindForGoal,
    Suggest,
    Suggestions,
    Weigh,
    Weighed,
)
from formalize.app.dashboard import colours
from formalize.app.dashboard.application import Dashboard
from formalize.app.dashboard.feed import Feed
from formalize.app.dashboard.keymap import Keymap
from formalize.app.dashboard.link import SupervisorLink
from formalize.app.dashboard.options import RunOptions
from formalize.app.project.board import Board, Publisher, audit_key
from formalize.core.attempt import Attempt, Outcome, Rung, Trace
from formalize.core.audit import Audit, Definition, Forbidden, Judgement, Step
from formalize.core.board import Activity, Card, Phase, Run
from formalize.core.budget import Spend
from formalize.core.hit import Findings, Hit
from formalize.core.node import Hole, Node, Policy, Status
from formalize.core.note import Note, NoteKind
from formalize.core.patch import unified
from formalize.core.proposal import Proposal, ProposalKind
from formalize.core.report import Credit, Report
from formalize.core.revision import Revision, RevisionKind
from formalize.lean.project.location import Location
from formalize.store.store import Store

NOW = 1_800_000_000.0
MODEL = "claude-opus-5-6"
FILE = "Compiler/Machine.lean"


def card(name, line, status, signature, uses=(), proof="sorry", goal="", prose="", kind="theorem", **rest):
    statement = f"{kind} {name} {signature}"
    text = f"{statement} := by\n  {proof}"
    holes = (Hole(line + 1, (goal or f"⊢ {signature.partition(') : ')[2]}",)),) if proof == "sorry" else ()
    return Card(
        Node(name, kind, "M", FILE, line, text, statement, prose, uses=uses, holes=holes),
        Status(status),
        **rest,
    )


POP = "(stack : List Nat) (n : Nat) : (stack.drop n).length + n = stack.length"
CARDS = [
    card("run", 1, "proved", ": List Instr → List Nat → List Nat", proof="exact go", kind="def"),
    card(
        "run_append",
        10,
        "proved",
        "(a b : List Instr) : run (a ++ b) = run b ∘ run a",
        ("run",),
        "grind [run]",
    ),
    card(
        "length_pop",
        20,
        "refuted",
        POP,
        goal="stack : List Nat\nn : Nat\n⊢ (List.drop n stack).length + n = stack.length",
        prose="Popping `n` values leaves the stack `n` shorter.",
        reason="false for stack = [], n = 1",
    ),
    card(
        "run_compile",
        30,
        "proving",
        "(e : Expr) (stack : List Nat) : run (compile e) stack = e.eval :: stack",
        ("run_append", "length_pop", "run"),
        goal="e : Expr\nstack : List Nat\n⊢ run (compile e) stack = e.eval :: stack",
        prose="Compiled code leaves the expression's value on the stack.",
        reason="prover",
        author="planner",
    ),
    card("eval_plus", 40, "proving", "(a b : Expr) : eval (plus a b) = eval a + eval b", reason="automation"),
    card("eval_optimise", 50, "open", "(e : Expr) : eval (optimise e) = eval e", ("eval_plus",)),
    card(
        "build_correct",
        60,
        "conditional",
        "(e : Expr) : run (build e) [] = [e.eval]",
        ("run_compile", "eval_optimise"),
        "simp [build, run_compile, eval_optimise]",
        prose="Running the optimised code gives the value of the source expression.",
        reason="waits for run_compile, eval_optimise",
        target=True,
    ),
    card(
        "size_optimise",
        70,
        "stuck",
        "(e : Expr) : size (optimise e) ≤ size e",
        reason="the case `mul` is left",
    ),
    card(
        "build_short",
        80,
        "open",
        "(e : Expr) : (build e).length ≤ e.size",
        ("size_optimise", "run_append"),
        target=True,
    ),
]
ASSUMED = unified(
    FILE,
    f"theorem length_pop {POP}",
    f"theorem length_pop {POP.replace(') : ', ') (h : n ≤ stack.length) : ')}",
)
ADVICE = "Generalise the stack, so that the hypothesis applies twice.\n"
ADVICE += "```lean\ninduction e generalizing stack <;> simp [*]\n```"
ANSWERS = {
    Suggest: Suggestions(POP, ("theorem step (n : Nat) : n ≤ n + 1",), ("guess",)),
    Weigh: Weighed("(h : n ≤ stack.length)", False),
    Assume: Change(
        "Breaks 1 node: run_compile\nThe counterexample is gone.", ASSUMED, True, broken=("run_compile",)
    ),
    FindForGoal: Findings(
        [Hit("", "", "Init", "theorem List.append_nil : l ++ [] = l", tactic="rw [List.append_nil]")]
    ),
    FindDeclarations: Findings(
        [Hit("", "", "Init", "theorem List.length_drop : (drop i l).length = l.length - i")]
    ),
}


class Scripted(SupervisorLink):
    """Stands in for a supervisor, with answers that are only there to be drawn."""

    owns = True

    async def send(self, store, action):
        return ANSWERS[type(action)]


def _history(store):
    proved = unified(FILE, "theorem run_append := by\n  sorry", "theorem run_append := by\n  grind [run]")
    for attempt in (
        Attempt("run_compile", Rung.AUTOMATION, "", outcome=Outcome.FAILED, ended=NOW - 38),
        Attempt("run_compile", Rung.PROVER, "", model=MODEL),
        Attempt("eval_plus", Rung.AUTOMATION, ""),
    ):
        store.attempts.add(replace(attempt, started=NOW - 42))
    store.spending.reserve(Spend(2, "run_compile", "prover", MODEL, 0.12, 18_400, settled=True))
    for kind, text in (
        ("call", "submit\ninduction e <;> simp [compile, run_append]"),
        ("error", "unsolved goals\ncase add\n⊢ run (compile b) (a.eval :: stack) = _"),
        ("prover says", "The stack has to be generalised, "),
        ("prover says", "since @[simp] cannot use the hypothesis for `b`."),
    ):
        store.traces.add(Trace(2, kind, text))
    store.notes.add(Note("run_compile", NoteKind.QUESTION, "Why does the induction fail?"))
    store.notes.add(Note("run_compile", NoteKind.ADVICE, ADVICE))
    held = f"held while you edit {FILE}", proved.replace("run_append", "eval_optimise")
    store.proposals.add(Proposal("eval_optimise", ProposalKind.PROOF, "automation", *held))
    for revision in (
        Revision("planner", RevisionKind.PLAN, "plan of build_correct: run_compile"),
        Revision("person", RevisionKind.SAVE, f"edited {FILE}"),
        Revision(
            "automation",
            RevisionKind.PROOF,
            "proved run_append",
            diff=proved,
            statuses={"run_append": "proved"},
        ),
    ):
        store.revisions.add(replace(revision, at=NOW - 600))


def _report():
    step = Step("build_correct", FILE, 60)
    left = Forbidden("sorryAx", (step, Step("run_compile", FILE, 30)))
    judgements = (
        Judgement(step, "∀ (e : Expr), run (build e) [] = [e.eval]", True, ("sorryAx",), forbidden=(left,)),
        Judgement(
            Step("run_append", FILE, 10),
            "∀ a b, run (a ++ b) = run b ∘ run a",
            True,
            ("propext",),
            definitions=(Definition(Step("run"), ""),),
        ),
    )
    audit = Audit(Policy(), "4.33.0", True, {}, False, True, judgements=judgements)
    return Report(
        audit,
        "compiler",
        "2027-01-15",
        "formalize audit",
        credits=(Credit("run_append", "a person", "automation", 0, 0, 0),),
    )


def scene(folder, cards=CARDS, phase="running", theme="dark", keys=None):
    location = Location(folder / "compiler")
    location.state.mkdir(parents=True)
    store = Store(location.state)
    _history(store)
    provers = (
        Activity("run_compile", "prover", 2, NOW - 42, MODEL),
        Activity("eval_plus", "automation", 3, NOW - 3),
    )
    run = Run(Phase(phase), "", "the whole project", MODEL, 4, 5, 0.87, provers)
    board = Board(
        {each.node.name: each for each in cards}, run=run if phase == "running" else replace(run, provers=())
    )
    Publisher(store).publish(board)
    store.view.run.set(board.run)
    store.view.keep_report(audit_key(store, board), _report())
    themes = colours.load(folder / "themes", theme)
    return Dashboard(
        Feed(store, lambda: True, lambda: NOW), Scripted(RunOptions(location)), Keymap(keys or {}), themes
    )
