"""Actions that change what is to be proved."""

from collections.abc import Awaitable, Callable

from ...core.agenda import Task
from ...core.attempt import OPERATOR, Attempt, Outcome, Rung
from ...core.calls import adapter
from ...core.errors import Refused
from ...core.node import Status
from ...core.note import Note, NoteKind
from ...core.plan import Draft, Lemma
from ...core.revision import RevisionKind
from ...core.text import counted
from ...lean.project.snapshot import Snapshot
from ...lean.project.source import is_writable
from ...lean.proving import automation, counterexample
from ...lean.proving.candidates import CandidateChecker, Constraints
from ...lean.proving.polish import polish
from ...lean.proving.splice import Candidate, tidied
from ...lean.runtime.program import Failure, Undecided
from ..project.project import Project
from ..revisions import disproofs, fills, plans, statements
from ..revisions.rewrite import Rewrite
from ..run import briefs
from ..run.budget import CommandBudget
from ..run.jobs import Assignment
from ..run.supervisor import Supervisor
from ..run.writer import Overtaken
from .answers import proof_in
from .requests import AskPlanner, Assume, Change, Discard, Response, Restate, Split, TryProof


def workable(project: Project, node: str) -> str:
    name = project.resolve(node)
    found = project.blueprint[name]
    if name in project.targets.pending():
        raise Refused(f"{name} waits for a person to approve its statement.")
    if found.errors:
        raise Refused(f"{name} does not compile. Mend it first: {found.errors[0]}")
    if not is_writable(project.location.root / found.file):
        raise Refused(f"{found.file} is read-only.")
    if found.needs_data:
        raise Refused(f"{name} has a hole for data, which only you can fill.")
    if not found.holes and not project.history.last_write(found):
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
    others = tuple(disproofs.unproved(project, after).keys() - {*parents, name})
    seconds = project.settings.automation_seconds
    try:
        for hole in range(len(checker.skeleton.holes)):
            lemmas = automation.Lemmas(parents, (), others)
            if not (await automation.search(checker, Candidate({}), hole, lemmas, seconds, [])).proof:
                return False
    except (Failure, Undecided):
        return False
    return True


async def split(supervisor: Supervisor, asked: Split) -> Change:
    project, names = supervisor.project, list[str]()

    async def make() -> Rewrite:
        name, given = workable(project, asked.node), tuple(map(Lemma, asked.lemmas))
        names[:] = [(await plans.vet(project.client(name, urgent=True), lemma)).name for lemma in given]
        draft = Draft(given, ((name, (*project.blueprint[name].listed, *names)),))
        return await plans.rewrite_for(project, name, draft, OPERATOR, RevisionKind.SPLIT)

    rewrite = await supervisor.editor.apply(make, asked.dry)
    told = rewrite.consequences()
    if asked.tested:
        return Change("\n".join(told), rewrite.diff)
    false = await disproofs.counterexamples(project, rewrite.after, names, urgent=True)
    told += [f"{lemma} is false{f' for {why}' if why else ''}." for lemma, why in false.items()]
    # Anything follows from a false part.
    if not false and await _parts_give_whole(project, rewrite, rewrite.node):
        told.append("The parts give the whole: automation proves it from them.")
    elif not false:
        told.append("Automation does not yet prove it from its parts.")
    return Change("\n".join(told), rewrite.diff, doubtful=bool(false))


async def plan(supervisor: Supervisor, asked: AskPlanner) -> Response:
    project, blueprint = supervisor.project, supervisor.project.blueprint
    supervisor.require_model(asked.limits)
    targets = blueprint.ordered(project.targets.present)
    unplanned = [n.name for n in targets if n.holes and not (n.errors or n.needs_data or n.listed)]
    if not (
        names := [asked.node] if asked.node else [n for n in unplanned if n not in project.targets.resting]
    ):
        raise Refused("Each target with a hole has a plan already. Name a node to plan it further.")
    responses, command = list[Response](), CommandBudget(asked.limits)
    for given in names:
        name = workable(project, given)
        if asked.proof:
            project.store.notes.add(Note(name, NoteKind.SOURCE, asked.proof))
        await supervisor.halt([each for each in supervisor.running.values() if name in each.claims])
        task = Task(Rung.PLANNER, name, project.blueprint[workable(project, name)].goal_hash)
        running = supervisor.start(supervisor.situation(), Assignment(task, command))
        if asked.hold:
            supervisor.writer.previewed.add(running.attempt.id)
        result = await supervisor.result(running)
        attempt = project.history[running.attempt.id]
        if revision := project.store.revisions.get(attempt.revision or 0):
            responses.append(Response(revision.summary, revision.diff))
        elif attempt.outcome == Outcome.FOUND:
            responses.append(Response(f"What the planner proposes for {name} waits for `formalize approve`."))
        elif attempt.outcome == Outcome.ANSWERED and not asked.hold:
            responses.append(
                Response(f"The planner finds that {name} needs no lemmas. Its prover gets the sketch.")
            )
        else:
            cause = f"The planner wrote no plan for {name}: {result.diagnosis or attempt.diagnosis}"
            raise Refused("\n".join([*(each.text for each in responses), cause]))
    return Response("\n".join(each.text for each in responses), "\n".join(each.diff for each in responses))


async def _require_consistent(project: Project, rewrite: Rewrite) -> None:
    name, banned = rewrite.node, disproofs.unproved(project, rewrite.after)
    constraints = Constraints(project.settings.policy, banned, project.settings.check_seconds)

    async def contradictory(snapshot: Snapshot) -> bool:
        client = project.client(name, snapshot, urgent=True)
        return await counterexample.contradictory(client, snapshot.declaration(name), constraints, 3)

    if await contradictory(rewrite.after) and not await contradictory(rewrite.before):
        raise Refused(f"The hypotheses of {name} would contradict each other, and it would say nothing.")


async def restatement(
    supervisor: Supervisor, restated: Callable[[], Awaitable[Rewrite]], approve: bool, reason: str, dry: bool
) -> Change:
    project, change = supervisor.project, Change()

    async def make() -> Rewrite:
        nonlocal change
        rewrite = await restated()
        await _require_consistent(project, rewrite)
        name, told = rewrite.node, rewrite.consequences()
        false = await disproofs.counterexamples(project, rewrite.after, [name], urgent=True)
        if name in false:
            told.append(f"It is still false{f' for {false[name]}' if false[name] else ''}.")
        elif project.standings()[name].status == Status.REFUTED:
            told.append("The counterexample is gone, and testing finds no other.")
        if changed := await statements.amend_targets(rewrite, reason):
            told.append(f"This changes the target {', '.join(changed)}, and the audit report will say so.")
            if not (approve or dry):
                raise Refused(
                    f"{rewrite.diff}\n{changed[0]} is a target. Changing what it says needs `--approve`."
                )
        broken = tuple(rewrite.broken())
        change = Change("\n".join(told), rewrite.diff, bool(false or broken), bool(changed), broken)
        return rewrite

    await supervisor.editor.apply(make, dry)
    return change


async def assume(supervisor: Supervisor, asked: Assume) -> Change:
    project = supervisor.project

    async def make() -> Rewrite:
        name = project.resolve(asked.node)
        binder = statements.as_binder(project, name, asked.binder)
        rewrite = await statements.assume(project, name, binder, OPERATOR)
        if asked.repair and (mended := await statements.repair_callers(rewrite, binder)):
            rewrite.summary += f", with a hole for it in {', '.join(mended)}"
        return rewrite

    return await restatement(supervisor, make, asked.approve, asked.reason, asked.dry)


async def restate(supervisor: Supervisor, asked: Restate) -> Change:
    project = supervisor.project
    return await restatement(
        supervisor,
        lambda: statements.restate(project, project.resolve(asked.node), asked.signature, OPERATOR),
        asked.approve,
        asked.reason,
        asked.dry,
    )


def _adviser(project: Project, name: str, proof: str) -> str:
    """The partner, if the tactics are a proof that it gave."""
    given = (tidied(proof_in(note.text)).split() for note in project.store.notes.of(name, NoteKind.ADVICE))
    return Rung.PARTNER.value if tidied(proof).split() in given else ""


async def try_proof(supervisor: Supervisor, asked: TryProof) -> Change:
    project, attempts = supervisor.project, supervisor.attempts
    name = workable(project, asked.node)
    goal = project.blueprint[name]
    constraints = briefs.constraints(project, supervisor.situation(), Task(Rung.STORED, name, goal.goal_hash))
    skeleton = await fills.skeleton_of(project, name)
    if not 1 <= asked.hole <= len(skeleton.holes):
        raise Refused(f"{name} has {counted(len(skeleton.holes), 'hole')}.")
    checker = CandidateChecker(project.client(name, urgent=True), skeleton, constraints)
    # In place of a proof, the other holes keep what they have.
    replaced = None if goal.holes else project.history.last_write(goal)
    kept = adapter(Candidate).validate_json(replaced.found).proofs if replaced else dict[int, str]()
    candidate, result = await polish(checker, Candidate(kept | {asked.hole - 1: tidied(asked.proof)}))
    if result.undecided:
        raise Undecided(result.undecided)
    if not result.acceptable:
        raise Refused(
            "\n".join([*result.errors, *result.warnings, *(f"Goal left:\n{each}" for each in result.goals)])
        )
    if asked.dry:
        rewrite = await supervisor.editor.apply(
            lambda: fills.fill(project, project.resolve(name), candidate, OPERATOR), dry=True
        )
        return Change("It checks.", rewrite.diff)
    # A proof in place of another answers the same goal.
    answered = replaced or goal
    attempt = attempts.begin(
        Attempt(
            name,
            Rung.STORED,
            answered.goal_hash,
            outcome=Outcome.ANSWERED,
            model=OPERATOR,
            adviser=_adviser(project, name, asked.proof),
        )
    )
    try:
        await supervisor.writer.proof(attempt, goal, candidate, constraints, forced=True)
    except Overtaken:
        raise Refused(f"{name} changed meanwhile, so nothing was written.") from None
    finally:
        if not (revision := project.store.revisions.get(project.history[attempt.id].revision or 0)):
            attempts.set_aside(attempt.id)
    return Change("It checks, and is written.", revision.diff if revision else "")


async def discard(supervisor: Supervisor, asked: Discard) -> Change:
    project = supervisor.project

    async def make() -> Rewrite:
        name = workable(project, asked.node)
        if project.standings()[name].status == Status.PROVED:
            raise Refused(f"{name} is proved. `formalize log` lists the revisions that `undo` can take back.")
        rewrite = await plans.rewrite_for(
            project, name, Draft((), ((name, ()),)), OPERATOR, RevisionKind.DISCARD
        )
        if not rewrite.restated:
            raise Refused(f"{name} has no planned lemmas that nothing else uses.")
        return rewrite

    rewrite = await supervisor.editor.apply(make, asked.dry)
    return Change(
        "\n".join([f"Removes {', '.join(sorted(rewrite.restated))}", *rewrite.consequences()]), rewrite.diff
    )
