"""Actions on what waits for a person: proposals, held writes and changed targets."""

from ...core.attempt import OPERATOR
from ...core.blueprint import resolve
from ...core.errors import Refused
from ...core.proposal import Proposal, ProposalKind, ProposalState
from ...core.revision import Records, RevisionKind
from ...core.target import Review
from ...core.text import counted, digest
from ...lean.project.location import LOCK
from ..project.lockfile import Lockfile
from ..project.project import Project
from ..revisions import statements
from ..revisions.proposals import comparison
from ..revisions.rewrite import Rewrite
from ..run.supervisor import Supervisor
from .editing import restatement
from .requests import Approve, Change, Drop, Reject, Response, Waive, WriteLock


def _changes(project: Project, names: list[str]) -> Response:
    """What the changed targets said, and what they say now."""
    lines: list[str] = []
    for name in names:
        lines += [f"--- {name}", f"+++ {name}", "@@ as anchored, and as it is now @@"]
        for difference in project.targets.differences[name]:
            lines += [f"-{line}" for line in difference.before.splitlines()]
            lines += [f"+{line}" for line in difference.after.splitlines()]
    told = f"Approves the changed {'target' if len(names) == 1 else 'targets'} {', '.join(names)}."
    return Response(f"{told} The audit report will say so.", "\n".join(lines))


async def waive(supervisor: Supervisor, _: Waive) -> Response:
    for name in (names := supervisor.project.targets.pending()):
        await supervisor.editor.anchor(name, Review.WAIVED)
    return Response(f"Anchored with no person's review: {', '.join(names) or 'nothing'}.")


async def _take(supervisor: Supervisor, proposal: Proposal, reason: str, dry: bool) -> Response:
    project, editor, name = supervisor.project, supervisor.editor, proposal.node
    told = f"The {proposal.kind} for {name}, from the {proposal.author}: {proposal.reason}"
    if name not in project.blueprint or project.blueprint[name].errors:
        raise Refused(f"{name} does not compile as it stands. Mend it first.")
    if proposal.kind == ProposalKind.TARGET:
        if not dry:
            await editor.anchor(name, Review.APPROVED)
        return Response(
            f"{comparison(project, name)}\n\n{name} is {'to be' if dry else 'now'} anchored as it stands."
        )
    if proposal.kind == ProposalKind.STATEMENT:
        change = await restatement(
            supervisor,
            lambda: statements.restate(project, name, proposal.payload, OPERATOR),
            True,
            reason or proposal.reason,
            dry,
        )
        told = f"{told}\n{change.text}".strip()
    elif proposal.kind == ProposalKind.IMPORT and not dry:
        await editor.apply(lambda: statements.with_import(project, name, proposal.payload, OPERATOR))
        told = f"Imported {proposal.payload} in {project.blueprint[name].file}."
    elif not dry:
        written = proposal in editor.proposals.waiting and await supervisor.writer.release(
            proposal, forced=True
        )
        told = (
            f"Wrote the {proposal.kind} for {name}."
            if written
            else f"{name} changed, so nothing was written."
        )
    if not (dry or proposal.is_write):
        editor.proposals.close(proposal, ProposalState.APPROVED)
    return Response(told, proposal.diff)


async def approve(supervisor: Supervisor, asked: Approve) -> Change:
    project, every = supervisor.project, asked.every
    proposals, responses, shown = list[Proposal](), list[Response](), ""

    async def amend() -> Rewrite:
        """The changed targets are approved in one revision, so that one `undo` takes it back."""
        nonlocal proposals, responses, shown
        name, waiting = "" if every else project.resolve(asked.node), supervisor.editor.proposals
        changed = [each for each in project.targets.changed() if every or each == name]
        if every:
            sound = {each.name for each in project.blueprint.nodes.values() if not each.errors}
            proposals = [each for each in waiting.waiting if each.is_write and each.node in sound]
        else:
            proposals = [] if changed else waiting.at(name)[:1]
        if not changed and not proposals:
            raise Refused(
                f"Nothing waits for approval at {name}."
                if name
                else "No target has changed, and no write is held."
            )
        responses = [_changes(project, changed)] if changed else []
        shown = digest(
            [each.diff for each in responses],
            [each.payload for each in proposals if not each.is_write],
            [comparison(project, each.node) for each in proposals if each.kind == ProposalKind.TARGET],
        )
        if asked.seen and asked.seen != shown:
            raise Refused("It has changed since it was shown. Look at it again.")
        summary = f"approved the changed {'target' if len(changed) == 1 else 'targets'} {', '.join(changed)}"
        records = project.targets.approval(changed, asked.reason)
        return Rewrite(
            project,
            OPERATOR,
            RevisionKind.APPROVAL,
            "".join(changed[:1]),
            summary,
            records=records,
            dry=not changed,
        )

    await supervisor.editor.apply(amend, asked.dry)
    responses += [await _take(supervisor, proposal, asked.reason, asked.dry) for proposal in proposals]
    # What an agent wrote stays that agent's revision, which `undo` alone would pass by. Anchoring is no revision.
    anchors = any(each.kind == ProposalKind.TARGET for each in proposals)
    way_back = "drop" if anchors else "timeline" if any(each.is_write for each in proposals) else "undo"
    text, diff = "\n".join(each.text for each in responses), "\n".join(each.diff for each in responses)
    return Change(text, diff, way_back=way_back, seen=shown)


async def reject(supervisor: Supervisor, asked: Reject) -> Response:
    project, proposals = supervisor.project, supervisor.editor.proposals
    name = resolve(asked.node, {*project.blueprint.nodes, *(each.node for each in proposals.waiting)})
    if not (proposal := next(iter(proposals.at(name)), None)):
        restore = " To refuse a changed target, restore its text." * (name in project.targets.changed())
        raise Refused(f"No proposal waits at {name}.{restore}")
    if proposal.kind == ProposalKind.TARGET:
        await drop(supervisor, Drop(name))
    else:
        with project.store.transaction():
            proposals.close(proposal, ProposalState.REJECTED)
            if proposal.is_write and proposal.attempt and name in project.blueprint:
                supervisor.attempts.reject(proposal.attempt)
    return Response(f"Rejected the {proposal.kind} for {name}.")


async def drop(supervisor: Supervisor, asked: Drop) -> Response:
    project, targets = supervisor.project, supervisor.project.targets

    async def make() -> Rewrite:
        rows = (
            targets.present
            | {name: targets.rows[name] for name in targets.elsewhere}
            | {row.name: row for row in targets.missing}
        )
        name = resolve(asked.node, {*project.blueprint.nodes, *rows})
        if name not in rows:
            raise Refused(f"{name} is not a target.")
        records = Records(dropped=[rows[name].name])
        return Rewrite(
            project, OPERATOR, RevisionKind.DROP, name, f"dropped the target {name}", records=records
        )

    return Response(f"{(await supervisor.editor.apply(make)).node} is no longer a target.")


async def write_lock(supervisor: Supervisor, _: WriteLock) -> Response:
    project = supervisor.project
    await supervisor.editor.write_lock()
    lock = Lockfile.read(project.location.root) or Lockfile()
    told = f"{LOCK} has {counted(len(lock.targets), 'target')}. Commit it."
    waiting = project.targets.changed()
    return Response(
        told + (f" Changes to {', '.join(waiting)} wait for `formalize approve`." if waiting else "")
    )
