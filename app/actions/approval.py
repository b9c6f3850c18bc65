"""Actions on what waits for a person: proposals, held writes and changed targets."""

from ...core.agenda import OPERATOR
from ...core.blueprint import resolve
from ...core.errors import Refused
from ...core.ladder import Outcome
from .. import statements
from ..reports.formats import side_by_side
from ..revisions import Rewrite
from ..supervisor import Supervisor
from .editing import restatement
from .registry import Answer, action, commit


async def _approve(supervisor: Supervisor, name: str, dry: bool) -> Answer:
    session, scribe = supervisor.session, supervisor.scribe
    if differences := session.targets.differences.get(name) if name in session.targets.present else ():
        if not dry:
            async with session.lock:
                rewrite = Rewrite(session, OPERATOR, "approval", name, f"approved the changed target {name}")
                await commit(supervisor, rewrite, [("amendment", session.targets.amend(name).id)])
        return Answer(f"{name} has a new statement:\n" + "\n\n".join(map(side_by_side, differences)))
    proposal = next((each for each in scribe.waiting if each.node == name), None)
    if proposal is None:
        raise Refused(f"Nothing waits for approval at {name}.")
    told = f"The {proposal.kind} for {name}, from the {proposal.author}: {proposal.reason}"
    if proposal.kind == "statement":
        answer = await restatement(
            supervisor, lambda: statements.restate(session, name, proposal.payload, OPERATOR), True, dry
        )
        told = f"{told}\n{answer.text}".strip()
    elif proposal.kind == "import" and not dry:
        async with session.lock:
            await commit(supervisor, await statements.with_import(session, name, proposal.payload, OPERATOR))
    elif not dry:
        await scribe.release(proposal)
    if not dry and proposal in scribe.waiting:
        scribe.close(proposal, "approved")
    return Answer(told, proposal.diff)


@action
async def approve(supervisor: Supervisor, node: str = "", every: bool = False, dry: bool = False) -> Answer:
    """Takes a node's proposal or changed statement. `every` takes all changed targets and held proofs."""
    session = supervisor.session
    held = [proposal.node for proposal in supervisor.scribe.waiting if proposal.kind in ("proof", "plan")]
    names = [*session.targets.changed(), *held] if every else [session.resolve(node)]
    if not names:
        raise Refused("No target has changed, and no write is held.")
    answers = [await _approve(supervisor, name, dry) for name in names]
    return Answer(
        "\n\n".join(answer.text for answer in answers), "\n".join(filter(None, (a.diff for a in answers)))
    )


@action
async def reject(supervisor: Supervisor, node: str) -> Answer:
    """Turns down a node's proposal. A held proof or plan then does not come back until `retry`."""
    session = supervisor.session
    name = session.resolve(node)
    proposal = next((each for each in supervisor.scribe.waiting if each.node == name), None)
    if proposal is None:
        restore = (
            " To refuse a changed target, restore its text." if name in session.targets.changed() else ""
        )
        raise Refused(f"No proposal waits at {name}.{restore}")
    supervisor.scribe.close(proposal, "rejected")
    for attempt in session.history.of(name):
        if attempt.id == proposal.attempt and proposal.kind in ("proof", "plan"):
            session.history.save(
                attempt, outcome=Outcome.WRITTEN if proposal.kind == "proof" else Outcome.CANCELLED
            )
    return Answer(f"Rejected the {proposal.kind} for {name}.")


@action
async def drop(supervisor: Supervisor, node: str) -> Answer:
    """Stops treating a declaration as a target. `init --target` makes it one again."""
    session, targets = supervisor.session, supervisor.session.targets
    rows = targets.present | {row.name: row for row in targets.missing}
    name = resolve(node, {*session.blueprint.nodes, *rows})
    if name not in rows:
        raise Refused(f"{name} is not a target.")
    async with session.lock:
        targets.set(rows[name].name, dropped=True)
        await commit(
            supervisor,
            Rewrite(session, OPERATOR, "drop", name, f"dropped the target {name}"),
            [("drop", rows[name].name)],
        )
    return Answer(f"{name} is no longer a target.")
