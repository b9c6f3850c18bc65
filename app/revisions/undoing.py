"""Taking revisions back, and making them again."""

from ...core import patch
from ...core.attempt import OPERATOR
from ...core.errors import Problem, Refused
from ...core.revision import PERSON, Revision, RevisionKind, RevisionState
from ..project.project import Project
from .rewrite import Rewrite


async def _reversed(
    project: Project, revisions: list[Revision], author: str, kind: RevisionKind, summary: str
) -> Rewrite:
    """`revisions` come newest first."""
    modules = {module.file: module for module in project.snapshot.modules.values()}
    texts: dict[str, str] = {}
    for revision in revisions:
        for file, hunks in revision.patches.items():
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
    rewrite = Rewrite(project, author, kind, revisions[-1].node, summary, reverses=revisions[-1].id)
    rewrite.restated = {name for revision in revisions for name in revision.touched}
    rewrite.records.undone = [revision.id for revision in revisions]
    await rewrite.replace(texts)
    return rewrite


def _with_dependants(project: Project, first: Revision) -> list[Revision]:
    """What agents wrote later into the nodes that it touched has to go with it."""
    touched, found = set(first.touched), [first]
    for later in project.store.revisions.applied_after(first.id) if first.patches else ():
        if later.author not in (OPERATOR, PERSON) and touched.intersection(later.touched):
            touched.update(later.touched)
            found.append(later)
    return found[::-1]


async def undo(project: Project, number: int | None, author: str = OPERATOR) -> Rewrite:
    """Takes back a revision or, with None, the operator's last action."""
    revisions = project.store.revisions
    if number is None:
        if not (found := revisions.last_action()):
            raise Refused(
                "You have no action to undo. `formalize log` lists the revisions, and `undo NUMBER` takes one back."
            )
    elif not (found := revisions.get(number)):
        raise Problem(f"There is no revision {number}. `formalize log` lists them.")
    elif found.state != RevisionState.APPLIED or found.reverses is not None:
        raise Refused(f"Revision {number} is undone already, or is itself an undo or a redo.")
    kind = RevisionKind.UNDO if author == OPERATOR else RevisionKind.REVERT
    return await _reversed(
        project, _with_dependants(project, found), author, kind, f"undid {found.id}: {found.summary}"
    )


async def redo(project: Project) -> Rewrite:
    """Takes back the last undo, along with what provers have written into the nodes that it reopened."""
    revisions = project.store.revisions
    if not ((last := revisions.last_undo()) and (first := revisions.get(last.reverses or 0))):
        raise Refused("There is nothing to redo.")
    summary = f"redid {first.id}: {first.summary}"
    return await _reversed(project, _with_dependants(project, last), OPERATOR, RevisionKind.REDO, summary)
