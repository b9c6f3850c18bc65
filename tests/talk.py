"""Conversations with the loopback server, through the real loop, SDKs, budget and store. No Lean is involved."""

from dataclasses import replace
from types import SimpleNamespace

from loopback import KEY, calls

from formalize.agents import protocol
from formalize.agents.job import Brief, Job, Model
from formalize.agents.link import Link
from formalize.agents.loop import Agent, Arguments, Done, Tool
from formalize.app.project.settings import Settings
from formalize.app.run.budget import Budget, Funds
from formalize.app.run.service import AttemptService, Owners
from formalize.core.attempt import Attempt, Rung
from formalize.core.budget import Allowance

OPUS = Model("claude-opus-5-6", effort="high")
STEP, FINISH = calls("step"), calls("finish")


class Nothing(Arguments):
    """Takes no arguments."""


def scripted(*replies):
    queue = list(replies)
    return lambda _: queue.pop(0)


class Talk:
    """One attempt. Each `converse` takes it up again, as a new run would."""

    def __init__(self, server, store):
        self.server, self.store = server, store
        self.attempt = store.attempts.add(Attempt("n", Rung.PROVER, ""))
        self.settings, self.brief, self.hints, self.steps = Settings(), Brief("n"), [], 0
        # Long enough to be cached.
        self.system, self.opening = "You prove one thing. " * 200, "Begin."

    def at(self, name, api="openai", path="/v1", **fields):
        """A model at the server, with a key of its own."""
        return Model(name, api, self.server.url + path, "LOOPBACK_KEY", **{"effort": "high"} | fields)

    async def step(self, _):
        self.steps += 1
        return f"Result {self.steps}."

    async def _finish(self, _):
        return Done("finished")

    async def _hints(self, _):
        return [self.hints.pop() for _ in self.hints[:]]

    def agent(self, model=OPUS):
        self.budget, self.node = Budget(self.store, self.settings), Allowance(self.settings.node_budget)
        editor = SimpleNamespace(project=SimpleNamespace(store=self.store, settings=self.settings))
        owners, more = Owners(editor, None, None, self.budget), {protocol.TakeHints: self._hints}
        service = AttemptService(owners, self.attempt, Funds(self.node), None, more)
        link = Link(service, self.store.attempts.replies(self.attempt.id))
        job = Job(Rung.PROVER, self.brief, None, None, None)
        self.current = Agent(link, replace(job, models={"prover": model, "check": model}))
        return self.current

    @property
    def tools(self):
        return [Tool("step", Nothing, self.step), Tool("finish", Nothing, self._finish)]

    async def converse(self, *replies, model=OPUS, turns=16):
        self.server.answer = scripted(*replies) if replies else self.server.answer
        return await self.agent(model).converse("prover", "prover", self.tools, turns)

    def trace(self, kind):
        return "".join(each.text for each in self.store.traces.of(self.attempt.id) if each.kind == kind)

    @property
    def environment(self):
        return self.server.environment | {"LOOPBACK_KEY": f"own-{KEY[::-1]}"}
