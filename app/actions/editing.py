"""Actions that change what is to be proved."""

import json
import re
from collections.abc import Awaitable, Callable, Sequence

from ...core.agenda import OPERATOR, Task
from ...core.errors import Refused
from ...core.ladder import Outcome, Rung
from ...core.node import Status
from ...core.plan import Draft, Lemma
from ...core.text import counted
from ...lean.audit.anchors import anchors
from ...lean.proving import automation, counterexample
from ...lean.proving.candidates import CandidateChecker, Constraints
from ...lean.proving.polish import polish
from ...lean.proving.splice import Candidate, tidied
from ...lean.runtime.program import Failure, Undecided
from ...store.tables import Attempt
from ..project.project import Project
from ..project.targets import expectation
from ..revisions import fills, plans, statements
from ..revisions.rewrite import Rewrite
from ..run import briefs
from ..run.supervisor import Supervisor
from .registry import Answer, action, commit, consequences


def workable(project: Project, node: str) -> str:
    name = project.resolve(node)
    found = project.blueprint[name]
    if name in project.targets.pending():
        raise Refused(f"{name} waits for a person to approve its statement.")
    if found.errors:
        raise Refused(f"{name} does not compile. Mend it first: {found.errors[0]}")
    if found.needs_data:
        raise Refused(f"{name} has a hole for data, which only you can fill.")
    if not found.holes and not project.history.fill(found):
        raise Refused(f"{name} has no hole.")
    return name


async def _parts_give_whole(project: Project, rewrite: Rewrite, name: str) -> bool:
    after = rewrite.after
    checker = CandidateChecker(
        project.client(name, after, urgent=True),
        after.origin(name).skeleton,
        Constraints(project.settings.policy),
    )
    parents = tuple(after.blueprint[parent].lean_name for parent in after.blueprint.parents(name))
    others = tuple(plans.unproved(project, after).keys() - {*parents, name})
    seconds = project.settings.automation_seconds
    try:
        for hole in range(len(checker.skeleton.holes)):
            if not await automation.search(
                checker, Candidate({}), hole, automation.Lemmas(parents, (), others), seconds, []
            ):
                return False
    except (Failure, Undecided):
        return False
    return True


@action
async def split(
    supervisor: Supervisor, node: str, lemmas: Sequence[str] = (), tested: bool = False, dry: bool = False
) -> Answer:
    """Adds theorems as parents. With none, asks the planner. `tested` skips the tests of the parts."""
    project = supervisor.project
    name = workable(project, node)
    if not lemmas:
        return await plan(supervisor, name)
    async with project.lock:
        given = [Lemma(text) for text in lemmas]
        names = [(await plans.vet(project.client(name, urgent=True), lemma)).name for lemma in given]
        draft = Draft(tuple(given), ((name, (*project.blueprint[name].listed, *names)),))
        rewrite = await plans.rewrite_for(project, name, draft, OPERATOR, "split")
        told = consequences(rewrite)
        if not dry:
            await commit(supervisor, rewrite)
    if tested:
        return Answer("\n".join(told), rewrite.diff)
    false = await plans.counterexamples(project, rewrite.after, names, urgent=True)
    told += [f"{lemma} is false{f' for {why}' if why else ''}." for lemma, why in false.items()]
    # Anything follows from a false part.
    whole = not false and await _parts_give_whole(project, rewrite, name)
    if whole:
        told.append("The parts give the whole: automation proves it from them.")
    elif not false:
        told.append("Automation does not yet prove it from its parts.")
    return Answer("\n".join(told), rewrite.diff, {"whole": whole, "false": false, "pin": {"tested": True}})


@action
async def plan(supervisor: Supervisor, node: str = "", proof: str = "", hold: bool = False) -> Answer:
    """Has the planner write lemmas for the node, or for each target without a plan.

    `proof` is one to follow. With `hold`, the plan waits for `approve`.
    """
    project, blueprint = supervisor.project, supervisor.project.blueprint
    supervisor.require_model()
    open_ = [
        n
        for n in project.targets.present
        if blueprint[n].holes and not (blueprint[n].errors or blueprint[n].needs_data)
    ]
    names = [workable(project, node)] if node else [name for name in open_ if not blueprint[name].listed]
    if not names:
        raise Refused("Each target with a hole has a plan already. Name a node to plan it further.")
    answers: list[Answer] = []
    for name in names:
        if proof:
            project.history.note(name, "source", proof)
        await supervisor.stop([each for each in supervisor.running.values() if name in each.claims])
        running = supervisor.start(
            supervisor.situation(), Task(Rung.PLANNER, name, project.blueprint[name].question)
        )
        if hold:
            supervisor.scribe.previewed.add(running.attempt.id)
        result = await supervisor.result(running)
        if running.attempt.outcome == Outcome.WRITTEN:
            revision = project.journal.revision(running.attempt.revision)
            answers.append(Answer(revision.summary, revision.diff))
        elif any(proposal.attempt == running.attempt.id for proposal in supervisor.scribe.waiting):
            answers.append(Answer(f"What the planner proposes for {name} waits for `formalize approve`."))
        else:
            raise Refused(
                "\n".join(
                    [*(a.text for a in answers), f"The planner wrote no plan for {name}: {result.diagnosis}"]
                )
            )
    return Answer("\n".join(answer.text for answer in answers), "\n".join(answer.diff for answer in answers))


async def changed_targets(project: Project, rewrite: Rewrite) -> list[str]:
    """The targets whose anchors the rewrite departs from."""
    names = [
        name for name in project.targets.present if name in rewrite.after.blueprint.affected(rewrite.restated)
    ]
    now = await anchors(project.workspace, rewrite.after, names)
    olds = {name: expectation(project.targets.present[name]).anchor for name in now}
    return [name for name, old in olds.items() if old and old.differences(now[name])]


async def restatement(
    supervisor: Supervisor, make: Callable[[], Awaitable[Rewrite]], approve: bool, dry: bool
) -> Answer:
    project = supervisor.project
    async with project.lock:
        rewrite = await make()
        name = rewrite.node
        banned = plans.unproved(project, rewrite.after)
        constraints = Constraints(project.settings.policy, banned, project.settings.check_seconds)
        client, declaration = (
            project.client(name, rewrite.after, urgent=True),
            rewrite.after.declaration(name),
        )
        if await counterexample.contradictory(client, declaration, constraints, 3):
            was = await counterexample.contradictory(
                project.client(name, urgent=True), project.snapshot.declaration(name), constraints, 3
            )
            if not was:
                raise Refused(
                    f"The hypotheses of {name} would contradict each other, and it would say nothing."
                )
        told = consequences(rewrite)
        false = await plans.counterexamples(project, rewrite.after, [name], urgent=True)
        if name in false:
            told.append(f"It is still false{f' for {false[name]}' if false[name] else ''}.")
        elif project.standings()[name].status == Status.REFUTED:
            told.append("The counterexample is gone, and testing finds no other.")
        changed = await changed_targets(project, rewrite)
        told += (
            [f"This changes the target {', '.join(changed)}, and the audit report will say so."]
            if changed
            else []
        )
        data = {"needs_approval": bool(changed), "broken": rewrite.broken(), "still_false": name in false}
        if not dry:
            if changed and not approve:
                raise Refused(
                    f"{rewrite.diff}\n{changed[0]} is a target. Changing what it says needs `--approve`."
                )
            revision = await commit(supervisor, rewrite)
            amendments = [project.targets.amend(target) for target in changed]
            revision.effects = json.dumps([("amendment", amendment.id) for amendment in amendments])
            project.store.save(revision)
    return Answer("\n".join(told), rewrite.diff, data)


@action
async def assume(
    supervisor: Supervisor,
    node: str,
    binder: str,
    approve: bool = False,
    repair: bool = False,
    dry: bool = False,
) -> Answer:
    """Adds a hypothesis. `repair` passes it as a new hole at each call that would break."""
    project = supervisor.project

    async def make() -> Rewrite:
        rewrite = await statements.assume(project, project.resolve(node), binder, OPERATOR)
        named = re.match(r"assumed \(\s*([^\s:)]+)", rewrite.summary)
        if repair and named and (mended := await statements.repair_callers(rewrite, named[1])):
            rewrite.summary += f", with a hole for it in {', '.join(mended)}"
        return rewrite

    return await restatement(supervisor, make, approve, dry)


@action
async def restate(
    supervisor: Supervisor, node: str, signature: str, approve: bool = False, dry: bool = False
) -> Answer:
    """Replaces a theorem's binders and type."""
    project = supervisor.project
    return await restatement(
        supervisor,
        lambda: statements.restate(project, project.resolve(node), signature, OPERATOR),
        approve,
        dry,
    )


@action
async def attempt(supervisor: Supervisor, node: str, proof: str, hole: int = 1, dry: bool = False) -> Answer:
    """Tries tactics at a hole, and writes them if they close it. They are gated like a model's."""
    project = supervisor.project
    name = workable(project, node)
    found, skeleton = project.blueprint[name], await fills.skeleton_of(project, name)
    if not 1 <= hole <= len(skeleton.holes):
        raise Refused(f"{name} has {counted(len(skeleton.holes), 'hole')}.")
    constraints = briefs.constraints(project, supervisor.situation(), Task(Rung.STORED, name, found.question))
    candidate, outcome = await polish(
        CandidateChecker(project.client(name, urgent=True), skeleton, constraints),
        Candidate({hole - 1: tidied(proof)}),
    )
    if not outcome.acceptable:
        raise Refused(
            "\n".join(
                [*outcome.errors, *outcome.warnings, *(f"Goal left:\n{goal}" for goal in outcome.goals)]
            )
        )
    if dry:
        async with project.lock:
            return Answer("It checks.", (await fills.fill(project, name, skeleton, candidate, OPERATOR)).diff)
    row = Attempt(
        node=name,
        rung=Rung.STORED,
        question=found.question,
        surroundings="",
        outcome=Outcome.FAILED,
        model=OPERATOR,
    )
    if await supervisor.scribe.proof(row, skeleton, candidate, constraints, forced=True) != Outcome.WRITTEN:
        raise Refused(f"{name} changed meanwhile, so nothing was written.")
    return Answer("It checks, and is written.", project.journal.revision(row.revision).diff)


@action
async def discard(supervisor: Supervisor, node: str, dry: bool = False) -> Answer:
    """Removes the lemmas of the node's unfinished plan."""
    project = supervisor.project
    async with project.lock:
        name = workable(project, node)
        if project.standings()[name].status == Status.PROVED:
            raise Refused(f"{name} is proved. `formalize log` lists the revisions that `undo` can take back.")
        rewrite = await plans.rewrite_for(project, name, Draft((), ((name, ()),)), OPERATOR, "discard")
        if not rewrite.restated:
            raise Refused(f"{name} has no planned lemmas that nothing else uses.")
        if not dry:
            await commit(supervisor, rewrite)
    return Answer(
        "\n".join([f"Removes {', '.join(sorted(rewrite.restated))}", *consequences(rewrite)]), rewrite.diff
    )
