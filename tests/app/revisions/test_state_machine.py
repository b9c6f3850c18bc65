"""Provers, a person, git and crashes take turns at one file, in any order."""

import asyncio
import subprocess
from collections import Counter
from contextlib import suppress

from driver import git
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test
from squares import in_process, proves, square, subject

from formalize.app.actions.handlers import perform
from formalize.app.actions.requests import Redo, Retry, TryProof, Undo
from formalize.app.project.cards import BoardBuilder
from formalize.app.revisions.journal import Journal
from formalize.app.run.scope import Scope
from formalize.app.run.supervisor import Supervisor
from formalize.core.errors import Problem, Refused
from formalize.lean.project import source
from formalize.lean.project.assembly import Assembler

ROOTS = {"a": 1234, "b": 1235, "c": 1236}
NAMES = st.sampled_from(list(ROOTS))
SAVES = st.sampled_from(["above", "docstring", "in the proof", "rewrap"])


class Crash(BaseException):
    pass


class World:
    """It lasts through all the examples, since starting Lean takes longer than an example does."""

    def __init__(self, project, opening, model):
        self.project, self._opening, self.model = project, opening, model
        self.run, self._context = asyncio.new_event_loop().run_until_complete, None
        # Every text that the person has typed, and the nodes whose proofs they have taken away.
        self.pieces, self.withdrawn = [], set()
        self.seen = Counter()

    def reopen(self):
        self.close()
        self._context = self._opening()
        self.loaded = self.run(self._context.__aenter__())

    def close(self):
        if self._context:
            self.run(self._context.__aexit__(None, None, None))

    @property
    def text(self):
        return self.project.read("A.lean")

    def kept(self):
        return {piece: self.text.count(piece) for piece in self.pieces}

    def save(self, name, kind):
        text, note = self.text, f"note {len(self.pieces)}."
        at = text.index(f"theorem {name} ")
        head, rest = text[:at], text[at:]
        documented = head.endswith("-/\r\n")
        if kind == "docstring":
            head = f"{head[:-4]}{note} -/\r\n" if documented else f"{head}/-- {note} -/\r\n"
        elif kind == "above":
            at = head.rindex("/--") if documented else at
            head = f"{head[:at]}-- {note}\r\n{head[at:]}"
        elif kind == "in the proof":
            rest = rest.replace(":= by\r\n", f":= by\r\n  -- {note}\r\n", 1)
        else:
            rest = rest.replace(" :", f" /- {note} -/\r\n    :", 1)
        self.project.write("A.lean", (head + rest).encode())
        self.pieces.append(note)

    async def _supervised(self, scope, work):
        supervisor = Supervisor(self.loaded.editor, self.loaded.attempts, scope)
        try:
            return await work(supervisor)
        finally:
            await supervisor.close()

    def act(self, action):
        before = self.kept()
        with suppress(Refused, Problem):
            self.run(self._supervised(Scope(), lambda supervisor: perform(supervisor, action)))
            assert self.kept() == before
            return True
        return False

    def prove(self, name):
        async def to_rest(supervisor):
            work = asyncio.create_task(supervisor.run())
            while not (await asyncio.wait([work], timeout=0.03))[0]:
                if supervisor.at_rest:
                    work.cancel()
            work.cancelled() or work.result()

        self.run(self._supervised(Scope(only=frozenset([name])), to_rest))


def test_no_byte_of_a_persons_is_lost_and_nothing_is_paid_for_twice(project, opened, model, monkeypatch):
    text = "".join(f"{square(name, root)}\n" for name, root in ROOTS.items())
    project.write("A.lean", text.replace("\n", "\r\n").encode())
    git(project.root, "init", "-b", "one")
    git(project.root, "add", ".")
    git(project.root, "commit", "-m", "start")
    git(project.root, "branch", "two")
    chosen = in_process(model, monkeypatch)
    world = World(project, lambda: opened("A.lean", **chosen), model)

    def ask_git(*words):
        return subprocess.run(
            ["git", *words], cwd=project.root, capture_output=True, text=True
        ).stdout.strip()

    def moved(*words):
        git(project.root, *words)
        world.run(world.loaded.refresh())

    def crashing(*_):
        raise Crash

    class Machine(RuleBasedStateMachine):
        @rule(
            name=NAMES,
            meanwhile=st.none() | SAVES,
            crash=st.sampled_from([None, "_exchange", "_complete"]),
        )
        def prove(self, name, meanwhile, crash):
            name = (
                name
                if world.loaded.blueprint[name].holes
                else min(world.loaded.blueprint.holed, default=name)
            )
            was, before = world.loaded.standings()[name].status, world.kept()
            if meanwhile and was == "open":
                # No watcher runs here, so the write is the first to meet this save.
                world.save(name, meanwhile)
                before = world.kept()
            with monkeypatch.context() as patched:
                if crash:
                    patched.setattr(source if crash == "_exchange" else Journal, crash, crashing)
                try:
                    world.prove(name)
                except* Crash:
                    world.seen[crash] += 1
                    patched.undo()
                    world.reopen()
                    assert bool(world.loaded.blueprint[name].holes) == (crash == "_exchange")
                    world.prove(name)
            assert world.kept() == before
            assert world.loaded.standings()[name].status == ("stuck" if was == "stuck" else "proved")

        @rule(name=NAMES, kind=SAVES)
        def save(self, name, kind):
            world.save(name, kind)
            world.run(world.loaded.refresh())

        @rule(name=NAMES)
        def type_a_proof(self, name):
            world.seen["typed"] += world.act(TryProof(name, f"exact ⟨{ROOTS[name]}, by decide⟩"))

        @rule(back=st.integers(1, 3))
        def undo(self, back):
            proofs = [each for each in world.loaded.store.revisions.recorded() if each.kind == "proof"][
                -back:
            ]
            if proofs and world.act(Undo(proofs[0].id)):
                world.withdrawn.add(proofs[0].node)
                world.seen["undo"] += 1

        @rule()
        def redo(self):
            world.act(Redo())

        @rule()
        def retry(self):
            world.act(Retry(every=True))
            world.withdrawn -= world.loaded.blueprint.holed
            assert "stuck" not in {each.status for each in world.loaded.standings().values()}

        @rule()
        def switch_branches(self):
            git(project.root, "commit", "--allow-empty", "-am", "work")
            moved("checkout", "two" if ask_git("branch", "--show-current") == "one" else "one")
            world.seen["switch"] += 1

        @rule(back=st.booleans())
        def stash(self, back):
            if ask_git("status", "--porcelain"):
                moved("stash")
                world.seen["stash"] += 1
                if back:
                    moved("stash", "pop")

        @invariant()
        def promises(self):
            text, loaded = world.text, world.loaded
            assert text.count("\n") == text.count("\r\n")
            assert [name for name in project.tree() if not name.startswith(".git/")] == ["A.lean"]
            assert loaded.snapshot.modules["A"].source.raw == text
            assert max(Counter(map(subject, model.requests)).values(), default=0) <= 1
            for name in ROOTS:
                holed = "sorry" in text.partition(f"theorem {name} ")[2].partition("theorem")[0]
                allowed = (
                    {"proved"} if not holed else {"open", "stuck"} if name in world.withdrawn else {"open"}
                )
                assert loaded.standings()[name].status in allowed
            afresh = Assembler().snapshot(loaded.snapshot.modules).blueprint
            assert (loaded.blueprint.nodes, loaded.blueprint.unfinished) == (afresh.nodes, afresh.unfinished)
            assert loaded.board() == BoardBuilder(loaded.targets).board(loaded.standings(), {})
            assert not loaded.store.revisions.pending()
            assert loaded.store.attempts.all() == loaded.history.all()
            assert (len(loaded.targets.present), loaded.targets.changed()) == (3, [])

    model.answer = proves
    world.reopen()
    try:
        quick = settings(
            max_examples=16,
            stateful_step_count=20,
            phases=["generate"],
            suppress_health_check=list(HealthCheck),
        )
        run_state_machine_as_test(Machine, settings=quick)
    finally:
        world.close()
    assert model.requests
    assert all(world.seen[each] for each in ("typed", "undo", "switch", "stash", "_exchange", "_complete")), (
        world.seen
    )
