"""Taking revisions back, and making them again."""

import json

from sqlmodel import col

from ...core import patch
from ...core.agenda import OPERATOR
from ...core.errors import Problem, Refused
from ...store.tables import Amendment, Note, Revision
from ..project.project import Project
from ..revisions.journal import PATCHES, PERSON
from ..revisions.rewrite import Effect, Rewrite
from ..run.supervisor import Supervisor
from .papers import align_reviews
from .registry import Answer, action, commit, consequences


def _switch(project: Project, effects: list[Effect], on: bool) -> None:
    store = project.store
    for kind, key in effects:
        if kind == "note":
            store.change(Note, col(Note.id) == key, undone=not on)
        elif kind == "drop":
            project.targets.set(str(key), dropped=on)
        elif kind == "amendment" and (amendment := store.get(Amendment, key)):
            store.change(Amendment, col(Amendment.id) == key, undone=not on)
            project.targets.set(amendment.target, anchor=amendment.after if on else amendment.before)
        elif kind == "revision" and (revision := store.get(Revision, key)):
            store.change(Revision, col(Revision.id) == key, state="applied" if on else "undone")
            _switch(project, json.loads(revision.effects), on)


async def _reversed(project: Project, revisions: list[Revision], kind: str, summary: str) -> Rewrite:
    """`revisions` come newest first."""
    modules = {module.file: module for module in project.snapshot.modules.values()}
    texts: dict[str, str] = {}
    for revision in revisions:
        for file, hunks in PATCHES.validate_json(revision.patches).items():
            if file not in modules:
                raise Refused(
                    f"Revision {revision.id} changed {file}, which is not among the files in scope."
                )
            text = texts.get(modules[file].name, modules[file].source.raw)
            try:
                texts[modules[file].name] = patch.apply(text, patch.reverse(text, hunks))
            except Refused as refusal:
                raise Refused(
                    f"Revision {revision.id} ({revision.summary}) cannot be taken back. {refusal}"
                ) from None
    touched = {name for revision in revisions for name in json.loads(revision.touched)}
    rewrite = Rewrite(project, OPERATOR, kind, revisions[-1].node, summary, restated=touched)
    await rewrite.replace(texts)
    return rewrite


def _with_dependants(project: Project, first: Revision) -> list[Revision]:
    """What agents wrote later into the nodes that it touched has to go with it."""
    touched, found = set[str](json.loads(first.touched)), [first]
    if first.patches != "{}":
        for later in project.store.rows(Revision, Revision.id > first.id, Revision.state == "applied"):
            if later.author not in (OPERATOR, PERSON) and touched.intersection(
                names := json.loads(later.touched)
            ):
                touched.update(names)
                found.append(later)
    return found[::-1]


@action
async def undo(supervisor: Supervisor, revision: int | None = None, dry: bool = False) -> Answer:
    """Takes back the operator's last action, or any revision by its number."""
    project, store = supervisor.project, supervisor.project.store
    async with project.lock:
        applied = (Revision.state == "applied", col(Revision.reverses).is_(None))
        if revision is not None and not store.get(Revision, revision):
            raise Problem(f"There is no revision {revision}. `formalize log` lists them.")
        found = store.rows(
            Revision,
            *applied,
            Revision.author == OPERATOR if revision is None else Revision.id == revision,
            last=1,
        )
        if not found:
            raise Refused(
                "You have no action to undo. `formalize log` lists the revisions, and `undo NUMBER` takes one back."
                if revision is None
                else f"Revision {revision} is undone already, or is itself an undo or a redo."
            )
        revisions = _with_dependants(project, found[0])
        rewrite = await _reversed(project, revisions, "undo", f"undid {found[0].id}: {found[0].summary}")
        told = [f"Undoes {each.id}: {each.summary}" for each in reversed(revisions)] + consequences(rewrite)
        if not dry:
            effects: list[Effect] = [("revision", each.id) for each in revisions]
            _switch(project, effects, on=False)
            try:
                await commit(supervisor, rewrite, effects, reverses=found[0].id)
            except (Refused, Problem):
                _switch(project, effects[::-1], on=True)
                raise
            align_reviews(supervisor)
    return Answer("\n".join(told), rewrite.diff, {"pin": {"revision": found[0].id}})


@action
async def redo(supervisor: Supervisor, dry: bool = False) -> Answer:
    """Takes back the last undo."""
    project, store = supervisor.project, supervisor.project.store
    async with project.lock:
        if not (found := store.rows(Revision, Revision.kind == "undo", Revision.state == "applied", last=1)):
            raise Refused("There is nothing to redo.")
        undone = found[0]
        # Provers may have been at work on what the undo reopened.
        revisions = _with_dependants(project, undone)
        rewrite = await _reversed(project, revisions, "redo", undone.summary.replace("undid", "redid", 1))
        told = [undone.summary.replace("undid", "Redoes", 1), *consequences(rewrite)]
        if not dry:
            await commit(supervisor, rewrite, reverses=undone.id)
            store.change(Revision, col(Revision.id).in_([each.id for each in revisions]), state="undone")
            _switch(project, json.loads(undone.effects)[::-1], on=True)
            await project.settle()
            align_reviews(supervisor)
    return Answer("\n".join(told), rewrite.diff)
