"""A proof's way into the file."""

import textwrap
from dataclasses import replace

from ...core.errors import Refused
from ...core.patch import Edit
from ...core.plan import Lemma, cited, citing, docstring
from ...core.revision import RevisionKind
from ...lean.checker.reports import Skeleton
from ...lean.proving.candidates import CandidateChecker, Constraints
from ...lean.proving.splice import Candidate, splice
from ..project.project import Project
from . import placeholders
from .rewrite import Rewrite


async def skeleton_of(project: Project, name: str) -> Skeleton:
    """The node's command or, if a proof that formalize wrote has closed its holes, what that was before."""
    skeleton = project.snapshot.origin(name).skeleton
    if skeleton.holes or not (earlier := project.history.last_write(project.blueprint[name])):
        return skeleton
    checker = await CandidateChecker.for_text(
        project.client(name),
        placeholders.without_lists(project, name, earlier.before),
        Constraints(project.settings.policy),
    )
    return replace(checker.skeleton, lead=skeleton.lead, trail=skeleton.trail)


async def _recite(rewrite: Rewrite, name: str) -> None:
    """Makes an agent's sketch cite exactly the lemmas that the proof turned out to use."""
    blueprint, origin = rewrite.after.blueprint, rewrite.after.origin(name)
    prose, mark, sketch = blueprint[name].prose.partition("\n\nProof sketch:")
    if not (mark and (span := origin.command.outline.docstring) and placeholders.is_agents(rewrite, name)):
        return
    used = [parent for parent in blueprint.parents(name) if blueprint[parent].kind == "theorem"]
    named = cited(
        sketch, [other for other, node in blueprint.nodes.items() if node.kind == "theorem" and other != name]
    )
    if named != set(used):
        lemma = Lemma("", prose, citing(sketch if named < set(used) else "", used))
        text = textwrap.indent(docstring(lemma), origin.skeleton.lead).strip()
        await rewrite.edit([(origin.module.name, Edit(origin.at(span[0]), origin.at(span[1]), text))])


async def fill(project: Project, name: str, candidate: Candidate, author: str) -> Rewrite:
    """Puts the scripts into the holes of the command as it now stands, so that nothing else in it can change."""
    origin, skeleton = project.snapshot.origin(name), await skeleton_of(project, name)
    if not skeleton.holes or max(candidate.proofs) >= len(skeleton.holes):
        raise Refused(f"{name} no longer has that hole.")
    whole = len(candidate.proofs) == len(skeleton.holes)
    if not (whole or origin.skeleton.holes):
        raise Refused(f"{name} has a proof, which only one of all its holes can replace.")
    rewrite = Rewrite(
        project, author, RevisionKind.PROOF, name, f"proved {name}" if whole else f"filled part of {name}"
    )
    spliced, start = splice(skeleton, candidate), origin.command.start
    if skeleton.text == origin.command.text:
        edits = [Edit(start + edit.start, start + edit.stop, edit.text) for edit in spliced.edits]
        edits += placeholders.own_comments(rewrite, name, candidate.proofs)
    else:
        edits = [Edit(start, origin.stop, spliced.text.removeprefix(spliced.helpers))]
    if candidate.helpers:
        edits.append(placeholders.insertion(origin, [candidate.helpers]))
    await rewrite.edit((origin.module.name, edit) for edit in edits)
    await rewrite.validate()
    if len(rewrite.after.origin(name).command.report.holes) != len(skeleton.holes) - len(candidate.proofs):
        raise Refused("In the file, the proof leaves other holes than it did on its own.")
    if whole:
        await _recite(rewrite, name)
        await placeholders.prune(rewrite)
    return rewrite
