"""The roles that only give opinions: the three checks, the informal prover and the discussion partner."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from ...core.note import NoteKind
from ...core.text import clip
from ...lean.checker.reports import Skeleton
from ..job import Unfinished
from ..loop import Agent, Arguments, Done, Tool, together
from ..protocol import KeepNote


class Opinion(Arguments):
    """Gives your answer."""

    reason: str
    """A few sentences. Be concrete: name the counterexample, the mismatch or the step."""
    yes: bool


async def _answered(answer: Opinion) -> Done:
    return Done(answer)


async def ask(agent: Agent, role: str, prompt: str, **variables: Any) -> Opinion | None:
    """One question to a fresh conversation."""
    return await agent.converse(role, prompt, [Tool("answer", Opinion, _answered)], **variables)


async def second_opinions(agent: Agent, statement: str, diagnosis: str) -> list[str]:
    """The Math check of a stuck statement and, if it seems true, the Decomposition check."""
    true = await ask(agent, "check", "math", statement=statement, diagnosis=diagnosis)
    if true is None:
        return []
    found = [f"Math check (an opinion): {'it looks true' if true.yes else 'it looks false'}. {true.reason}"]
    if true.yes and (
        split := await ask(agent, "check", "decomposition", statement=statement, diagnosis=diagnosis)
    ):
        found.append(
            f"Decomposition check (an opinion): {'split it' if split.yes else 'do not split'}. {split.reason}"
        )
    return found


async def informal_proof(agent: Agent, claim: str) -> str:
    """A proof in prose, revised until independent verifications agree."""
    proof = objection = ""
    for _ in range(agent.job.informal_rounds):
        proof = (
            await agent.converse("informal", "generator", claim=claim, proof=proof, objection=objection) or ""
        )
        verified = partial(ask, agent, "informal", "verifier", claim=claim, proof=proof)
        # The first verification finds most faults, so the others are paid for only after it.
        answers: list[Opinion | None] = [await verified()]
        if answers[0] and answers[0].yes:
            answers += await together(*(verified() for _ in range(agent.job.informal_agreement - 1)))
        if all(answer and answer.yes for answer in answers):
            return f"{len(answers)} verifications accepted this. It is advice until Lean has checked it.\n\n{proof}"
        objection = "\n".join(answer.reason for answer in answers if answer and not answer.yes)
    return f"No proof was accepted. The last one:\n\n{proof}\n\nThe objection to it:\n{objection}"


async def partner(
    agent: Agent,
    skeleton: Skeleton,
    question: str,
    failures: Sequence[str],
    earlier: Sequence[str],
    unfinished: Unfinished | None = None,
) -> str:
    shown = [clip(failure, 1500) for failure in failures[-6:]]
    advice = await agent.converse(
        "partner",
        "partner",
        skeleton=skeleton,
        unfinished=unfinished,
        question=question,
        failures=shown,
        earlier=earlier,
    )
    if advice:
        await agent.link.call(KeepNote(NoteKind.QUESTION, question))
        await agent.link.call(KeepNote(NoteKind.ADVICE, advice))
    return advice or "The partner gave no answer."
