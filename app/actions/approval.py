"""Actions on what waits for a person: proposals, held writes and changed targets."""

from ...core.agenda import OPERATOR
from ...core.blueprint import resolve
from ...core.errors import Refused
from ...core.ladder import Outcome
from ...core.text import digest
from ...store.tables import Proposal
from ..papers import drafting
from ..project.project import Project
from ..revisions import statements
from ..revisions.rewrite import Rewrite
from ..run.supervisor import Supervisor
from .editing import restatement
from .papers import align_reviews
from .registry import Answer, action, commit


def _changes(project: Project, names: list[str]) -> Answer:
    """What the changed targets said, and what they say now."""
    lines: list[str] = []
    for name in names:
        lines += [f"--- {name}", f"+++ {name}", "@@ as anchored, and as it is now @@"]
        for difference in project.targets.differences[name]:
            lines += [f"-{line}" for line in difference.before.splitlines()]
            lines += [f"+{line}" for line in difference.after.splitlines()]
    told = f"Approves the changed {'target' if len(names) == 1 else 'targets'} {', '.join(names)}."
    return Answer(f"{told} The audit report will say so.", "\n".join(lines))


async def _amend(supervisor: Supervisor, names: list[str]) -> None:
    """In one revision, so that one `undo` takes it back."""
    project = supervisor.project
    summary = f"approved the changed {'target' if len(names) == 1 else 'targets'} {', '.join(names)}"
    rewrite = Rewrite(project, OPERATOR, "approval", names[0], summary)
    await commit(supervisor, rewrite, [("amendment", project.targets.amend(name).id) for name in names])


async def _anchor(supervisor: Supervisor, name: str, review: str) -> None:
    """From now on the statement and its definitions are a person's, which no agent may change."""
    project, blueprint = supervisor.project, supervisor.project.blueprint
    async with project.lock:
        project.targets.amend(name)
        project.targets.set(project.targets.present[name].name, review=review)
        reviewed = blueprint.ordered({name, *blueprint.definitions(name)})
        project.history.credit((node, OPERATOR) for node in reviewed if project.history.author(node))
    for proposal in [
        each for each in supervisor.scribe.waiting if (each.node, each.kind) == (name, "target")
    ]:
        supervisor.scribe.close(proposal, "approved")


@action
async def waive(supervisor: Supervisor) -> Answer:
    """Anchors the targets that wait for review, without one. The audit report says so."""
    for name in (names := supervisor.project.targets.pending()):
        await _anchor(supervisor, name, "waived")
    return Answer(f"Anchored with no person's review: {', '.join(names) or 'nothing'}.")


async def _take(supervisor: Supervisor, proposal: Proposal, dry: bool) -> Answer:
    project, scribe, name = supervisor.project, supervisor.scribe, proposal.node
    told = f"The {proposal.kind} for {name}, from the {proposal.author}: {proposal.reason}"
    if name not in project.blueprint or project.blueprint[name].errors:
        raise Refused(f"{name} does not compile as it stands. Mend it first.")
    if proposal.kind == "target":
        if not dry:
            await _anchor(supervisor, name, "approved")
        return Answer(
            f"{drafting.comparison(project, name)}\n\n{name} is {'to be' if dry else 'now'} anchored as it stands."
        )
    if proposal.kind == "statement":
        answer = await restatement(
            supervisor, lambda: statements.restate(project, name, proposal.payload, OPERATOR), True, dry
        )
        told = f"{told}\n{answer.text}".strip()
    elif proposal.kind == "import" and not dry:
        async with project.lock:
            await commit(supervisor, await statements.with_import(project, name, proposal.payload, OPERATOR))
        told = f"Imported {proposal.payload} in {project.blueprint[name].file}."
    elif not dry:
        written = (
            proposal in scribe.waiting and await scribe.release(proposal, forced=True) == Outcome.WRITTEN
        )
        told = (
            f"Wrote the {proposal.kind} for {name}."
            if written
            else f"{name} changed, so nothing was written."
        )
    if not dry and proposal in scribe.waiting:
        scribe.close(proposal, "approved")
    return Answer(told, proposal.diff)


@action
async def approve(
    supervisor: Supervisor, node: str = "", every: bool = False, seen: str = "", dry: bool = False
) -> Answer:
    """Takes a node's proposal or changed statement. `every` takes all changed targets and held writes.

    `seen` comes from a dry run, and makes sure that no statement is approved that it did not show.
    """
    project, waiting = supervisor.project, supervisor.scribe.waiting
    async with project.lock:
        align_reviews(supervisor)
        name = "" if every else project.resolve(node)
        changed = [each for each in project.targets.changed() if every or each == name]
        if every:
            sound = {each.name for each in project.blueprint.nodes.values() if not each.errors}
            proposals = [each for each in waiting if each.kind in ("proof", "plan") and each.node in sound]
        else:
            proposals = [] if changed else [each for each in waiting if each.node == name][:1]
        if not changed and not proposals:
            raise Refused(
                f"Nothing waits for approval at {name}."
                if name
                else "No target has changed, and no write is held."
            )
        answers = [_changes(project, changed)] if changed else []
        shown = digest(
            [a.diff for a in answers],
            [p.payload for p in proposals if p.kind in ("statement", "import")],
            [drafting.comparison(project, p.node) for p in proposals if p.kind == "target"],
        )
        if seen and seen != shown:
            raise Refused("It has changed since it was shown. Look at it again.")
        if changed and not dry:
            await _amend(supervisor, changed)
    answers += [await _take(supervisor, proposal, dry) for proposal in proposals]
    diff = "\n".join(answer.diff for answer in answers)
    # What an agent wrote stays that agent's revision, which `undo` alone would pass by. Anchoring is no revision.
    kinds = {each.kind for each in proposals}
    way_back = "drop" if "target" in kinds else "timeline" if kinds & {"proof", "plan"} else "undo"
    data = {"pin": {"seen": shown}, "way_back": way_back}
    return Answer("\n".join(answer.text for answer in answers), diff, data)


@action
async def reject(supervisor: Supervisor, node: str) -> Answer:
    """Turns down a node's proposal. A held proof or plan then does not come back until `retry`."""
    project = supervisor.project
    name = project.resolve(node)
    proposal = next((each for each in supervisor.scribe.waiting if each.node == name), None)
    if proposal is None:
        restore = (
            " To refuse a changed target, restore its text." if name in project.targets.changed() else ""
        )
        raise Refused(f"No proposal waits at {name}.{restore}")
    supervisor.scribe.close(proposal, "rejected")
    if proposal.kind == "target":
        await drop(supervisor, name)
    for attempt in project.history.of(name):
        if attempt.id == proposal.attempt and proposal.kind in ("proof", "plan"):
            project.history.save(
                attempt, outcome=Outcome.WRITTEN if proposal.kind == "proof" else Outcome.CANCELLED
            )
    return Answer(f"Rejected the {proposal.kind} for {name}.")


@action
async def drop(supervisor: Supervisor, node: str) -> Answer:
    """Stops treating a declaration as a target. `init --target` makes it one again."""
    project, targets = supervisor.project, supervisor.project.targets
    rows = targets.present | {row.name: row for row in targets.missing}
    name = resolve(node, {*project.blueprint.nodes, *rows})
    if name not in rows:
        raise Refused(f"{name} is not a target.")
    async with project.lock:
        targets.set(rows[name].name, dropped=True)
        await commit(
            supervisor,
            Rewrite(project, OPERATOR, "drop", name, f"dropped the target {name}"),
            [("drop", rows[name].name)],
        )
        align_reviews(supervisor)
    return Answer(f"{name} is no longer a target.")
