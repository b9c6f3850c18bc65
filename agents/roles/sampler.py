"""The prover for a model with no tools, such as Goedel-Prover or Kimina: it writes whole proofs, and Lean picks one."""

import asyncio
import re
import textwrap
from collections.abc import Collection

from ...core.attempt import Outcome
from ...core.budget import Payer
from ...core.errors import Refused
from ...core.text import clip, counted
from ...lean.checker.reports import Skeleton, characters
from ...lean.runtime.program import Failure, Undecided
from ..job import Result
from ..loop import Agent, Done, raise_gravest
from ..models.client import OutOfMoney, Rejected
from ..tools.arguments import Submit
from ..tools.lean_tools import LeanTools
from .prover import tools_for

# These patterns only cut a reply into pieces. Lean's parser and kernel judge the pieces.
_FENCED = re.compile(r"^[ \t]*```(\w*)[ \t]*\n(.*?)```", re.MULTILINE | re.DOTALL)
_DECLARING = (
    r"(?:@\[[^\]]*\]\s*)?(?:(?:private|protected|noncomputable) )*(?:theorem|lemma|example|def|instance)\b"
)
_COMMAND = re.compile(
    rf"^(?=/--|#|{_DECLARING}|(?:import|open|set_option|namespace|section|end|variable|abbrev|inductive|structure)\b)",
    re.MULTILINE,
)
_NAMED = re.compile(rf"(?:/--.*?-/\s*)?({_DECLARING})\s*([^\s:({{\[]*)", re.DOTALL)


def _name(command: str) -> str | None:
    return found[2] if (found := _NAMED.match(command.lstrip())) else None


def _loosely(text: str) -> str:
    """A pattern for the text, however it is spaced."""
    return r"\s*".join(map(re.escape, "".join(text.split())))


def _cut(text: str, start: int, stop: int | None = None) -> str:
    """Its first line keeps its column, so that the others stay aligned with it."""
    return textwrap.dedent(" " * (start - text.rfind("\n", 0, start) - 1) + text[start:stop]).strip("\n")


def _tactics(proof: str, is_tactic: bool) -> str:
    proof = proof.rstrip()
    if is_tactic or proof.split(None, 1)[:1] == ["by"]:
        return proof
    return f"exact\n{textwrap.indent(proof, '  ')}" if "\n" in proof else f"exact {proof}"


def _in_holes(command: str, skeleton: Skeleton) -> list[str]:
    """What stands in each hole's place, if the text around the holes is the skeleton's."""
    spans = [characters(skeleton.text, hole.span) for hole in skeleton.holes]
    head = found.start(1) if (found := _NAMED.match(skeleton.text)) else 0
    if not (match := re.search(_loosely(skeleton.text[head : spans[0][0]]), command)):
        return []
    proofs: list[str] = []
    for number, (hole, (_, end)) in enumerate(zip(skeleton.holes, spans, strict=True), 1):
        after = skeleton.text[end : spans[number][0] if number < len(spans) else None]
        # A line of the skeleton keeps its indentation, which tells it from a like one inside the proof.
        line = re.match(r"[ \t\r]*\n\s*?( *)(?=\S)", after)
        pattern = (
            (rf"\n{line[1]}(?=\S)" if line else "") + _loosely(after) + (r"\s*\Z" * (number == len(spans)))
        )
        start = match.end()
        if not (match := re.compile(pattern).search(command, start)):
            return []
        proofs.append(_tactics(_cut(command, start, match.start()), hole.tactic))
    return proofs


def read_sample(reply: str, skeleton: Skeleton, given: Collection[str] = ()) -> tuple[list[str], str]:
    """The tactics for each hole and the helpers, from the reply's last block of Lean. No tactics if it has none."""
    blocks = [code for language, code in _FENCED.findall(reply) if language.lower() in ("", "lean", "lean4")]
    if not blocks:
        return [], ""
    code = textwrap.dedent(blocks[-1].replace("\r\n", "\n"))
    declared = [each.rstrip() for each in _COMMAND.split(code) if _name(each) is not None]
    if not declared:
        return [code] * (len(skeleton.holes) == 1), ""
    own = next((each for each in reversed(declared) if _name(each) == _name(skeleton.text)), declared[-1])
    known = {_name(text) for text in (*given, skeleton.text)}
    helpers = [
        each
        for each in declared[: declared.index(own)]
        if _name(each) not in known and re.match(r"(\w+ )?(theorem|lemma)\b", each) and "sorry" not in each
    ]
    proofs = _in_holes(own, skeleton)
    # These models often restate the theorem in their own spelling, which does no harm to a whole proof.
    if (
        not proofs
        and len(skeleton.holes) == 1
        and (sign := re.search(r":=(?=\s*by\b)", own) or re.search(":=", own))
    ):
        proofs = [_tactics(_cut(own, sign.end()), False)]
    return proofs, "\n\n".join(helpers)


class Sampler:
    def __init__(self, agent: Agent, lean: LeanTools) -> None:
        self.agent, self.lean, self.skeleton = agent, lean, agent.job.skeleton
        self.open = list(range(len(self.skeleton.holes)))
        self.failure = "No reply had a block of Lean."
        self._checked: set[tuple[int, str, str]] = set()
        brief = agent.job.brief
        stated = [each.text for each in (*brief.parents, *brief.known)]
        self._given = [
            *(each.text for each in brief.definitions),
            *(text if ":=" in text else f"{text} := by sorry" for text in stated),
        ]

    async def _check(self, reply: str) -> Done | None:
        proofs, helpers = read_sample(reply, self.skeleton, self._given)
        for hole, proof in enumerate(proofs):
            if hole not in self.open or (hole, proof, helpers) in self._checked:
                continue
            self._checked.add((hole, proof, helpers))
            self.agent.link.note("call", f"submit\n{helpers}\n\n{proof}" if helpers else f"submit\n{proof}")
            try:
                result = await self.lean.submit(Submit(hole=hole + 1, proof=proof, helpers=helpers))
            except (Refused, Failure, Undecided) as error:
                self.failure = f"The last failure:\n{clip(str(error), 1200)}"
                self.agent.link.note("error", str(error))
                continue
            if isinstance(result, Done):
                return result
            self.open.remove(hole)
        return None

    async def run(self, samples: int) -> Done | None:
        """Each round asks for as many as all before it, so an easy goal takes one, and a hard one few rounds."""
        asked = 0
        while count := min(asked or 1, samples - asked):
            asked += count
            replies: list[str | BaseException | None] = await asyncio.gather(
                *(
                    self.agent.converse(
                        "prover",
                        "sampler",
                        turns=1,
                        model=self.agent.job.prover,
                        skeleton=self.skeleton,
                        given=self._given,
                    )
                    for _ in range(count)
                ),
                return_exceptions=True,
            )
            # What has been paid for is checked before any failure counts.
            for reply in replies:
                if isinstance(reply, str) and (done := await self._check(reply)):
                    return done
            raise_gravest(replies)
        return None


async def prove(agent: Agent) -> Result:
    sampler, samples = Sampler(agent, tools_for(agent)), agent.job.prover.samples
    ended = f"no proof in {counted(samples, 'sample')}"
    try:
        if done := await sampler.run(samples):
            return Result(Outcome(done.value))
    except (OutOfMoney, Rejected) as error:
        if isinstance(error, OutOfMoney) and error.payer != Payer.NODE:
            raise
        ended = str(error).rstrip(".")
    await sampler.lean.leave()
    return Result(Outcome.FAILED, f"proof too hard: {ended}. {sampler.failure}")
