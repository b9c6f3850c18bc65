"""A draft's way into the file, through the mechanical checks."""

import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, replace

from ...core.attempt import OPERATOR
from ...core.blueprint import resolve
from ...core.errors import Problem, Refused
from ...core.node import SORRY
from ...core.patch import Edit
from ...core.plan import Draft, Lemma, cited, citing, complaints, docstring, placeholder_comment
from ...core.revision import RevisionKind
from ...lean.checker.reports import covered
from ...lean.checker.requests import CheckerClient, VetText
from ...lean.project.snapshot import Snapshot
from ...lean.proving.candidates import unfit
from ..project.project import Project
from . import placeholders
from .rewrite import Rewrite

PLACEHOLDER = " := by\n  sorry"


@dataclass(frozen=True)
class Vetted:
    name: str
    lemma: Lemma
    # Without the list of parents.
    text: str
    is_theorem: bool


async def vet(client: CheckerClient, lemma: Lemma) -> Vetted:
    """Passes the text through the gate, and finds what it declares."""
    lean = textwrap.dedent(lemma.lean.replace("\r\n", "\n")).strip()
    if reason := unfit(lean + lemma.prose + lemma.sketch):
        raise Refused(f"A lemma is refused: {reason}.")
    stated = await client(VetText(text=lean + PLACEHOLDER))
    end = len(lean.encode())
    if not stated.refusal and stated.theorem and stated.body and stated.body[0] == end + 1:
        found, text = stated, lean + PLACEHOLDER
    else:
        found, text = await client(VetText(text=lean)), lean
        if found.refusal or not found.name:
            # Of the two readings, the one that parses has the real reason.
            reason = (found if found.parses or not stated.parses else stated).refusal
            raise Refused(f"Refused, because {reason or 'it declares nothing'}:\n{lean}")
        if found.theorem and found.body:
            text = covered(lean, (0, found.body[0])).rstrip() + PLACEHOLDER
    prose = docstring(replace(lemma, sketch=citing(lemma.sketch, lemma.uses) if lemma.sketch else ""))
    return Vetted(found.name or "", lemma, ("" if found.documented else prose) + text, found.theorem)


def _short(name: str, user: str) -> str:
    scope = user.rpartition(".")[0]
    return name.removeprefix(f"{scope}.") if scope else name


class _Planning:
    def __init__(self, rewrite: Rewrite, root: str, drafted: dict[str, Vetted]) -> None:
        self.rewrite, self.root, self.drafted = rewrite, root, drafted
        self.base = rewrite.after
        self.module = self.base.blueprint[root].module
        self.faults: list[str] = []
        # The parents that the draft gives, for its own lemmas and for the nodes that it reopens.
        self.parents: dict[str, list[str]] = {}

    def resolved(self, name: str, names: Iterable[str], user: str) -> str | None:
        scope = self.root.rpartition(".")[0]
        known = list(names)
        try:
            return f"{scope}.{name}" if f"{scope}.{name}" in known else resolve(name, known)
        except Problem:
            self.faults.append(
                f"`{user}` lists `{name}`, which is no lemma of the plan and no earlier theorem of the project. "
                "Library lemmas belong in the sketch."
            )
            return None

    def check_structure(self, draft: Draft) -> None:
        rewrite, old = self.rewrite, self.base.blueprint
        visible = [*(node.name for node in self.base.visible(self.root)), self.root]
        known = list(dict.fromkeys([*self.drafted, *visible]))
        reopened = [(self.resolved(name, known, "reopen"), uses) for name, uses in draft.uses]
        for name, uses in [*((name, each.lemma.uses) for name, each in self.drafted.items()), *reopened]:
            if name:
                found = dict.fromkeys(filter(None, (self.resolved(use, known, name) for use in uses)))
                self.parents[name] = [p for p in found if self.is_theorem(p)]
        for name, each in self.drafted.items():
            if name in old and not (
                placeholders.is_agents(rewrite, name) and old[name].module == self.module
            ):
                self.faults.append(
                    f"The name `{name}` is taken by a declaration that is not this plan's to change."
                )
            if rewrite.author != OPERATOR and not (
                each.lemma.prose.strip() and (each.lemma.sketch.strip() or not each.is_theorem)
            ):
                self.faults.append(f"`{name}` lacks its prose or its sketch.")
            lemmas = [other for other in known if other != name and self.is_theorem(other)]
            for other in sorted(cited(each.lemma.sketch, lemmas) - {*self.parents[name], self.root}):
                self.faults.append(f"The sketch of `{name}` cites `{other}`, which is not among its `uses`.")
        graph = {name: old.parents(name) for name in old.under([self.root, *filter(old.__contains__, known)])}
        theorems = [name for name, each in self.drafted.items() if each.is_theorem]
        self.faults += complaints(self.root, graph | self.parents, theorems) if not self.faults else []

    def is_theorem(self, name: str) -> bool:
        return (
            self.drafted[name].is_theorem
            if name in self.drafted
            else self.base.blueprint[name].kind == "theorem"
        )

    def text(self, name: str) -> str:
        if each := self.drafted.get(name):
            listed = [_short(parent, name) for parent in self.parents[name]]
            return each.text + (placeholder_comment(listed) if each.is_theorem else "")
        return placeholders.text_of(self.rewrite.after.origin(name))

    def edits(self) -> list[Edit]:
        """Each lemma goes above its first user. One of the plan's own that stands too low moves up."""
        now: Snapshot = self.rewrite.after
        edits: list[Edit] = []
        placed: set[str] = set()

        def raised(name: str, limit: int) -> list[str]:
            """What has to be put above the command at `limit`, for `name` to be there."""
            node = now.blueprint.nodes.get(name)
            if name in placed or (node and (node.module != self.module or now.places[name] < limit)):
                return []
            if node and not placeholders.is_agents(self.rewrite, name):
                raise Refused(f"`{name}` stands below a node that lists it, so it cannot be used there.")
            placed.add(name)
            edits.extend([placeholders.removal(now.origin(name))] if node else [])
            parents = self.parents[name] if name in self.drafted else now.blueprint.parents(name)
            return [*(text for parent in parents for text in raised(parent, limit)), self.text(name)]

        definitions = [name for name, each in self.drafted.items() if not each.is_theorem]
        for name in sorted(
            (name for name in self.parents if name in now.blueprint), key=now.places.__getitem__
        ):
            if name in placed:
                continue
            origin = now.origin(name)
            above = [
                text
                for other in (*definitions, *self.parents[name])
                if other != name
                for text in raised(other, origin.index)
            ]
            edits += [placeholders.insertion(origin, above)] if above else []
            if name in self.drafted:
                text = textwrap.indent(self.text(name), origin.skeleton.lead).lstrip()
                edits.append(Edit(*placeholders.extent(origin), text))
        return edits

    async def carry_out(self) -> None:
        rewrite = self.rewrite
        reopened = [name for name in self.parents if name not in self.drafted]
        rewrite.restated |= self.drafted.keys() & rewrite.before.blueprint.nodes.keys()
        rewrite.records.reopened |= {*reopened, *rewrite.restated}
        resets = {
            name: placeholders.reset(rewrite, name)
            for name in reopened
            if not rewrite.after.blueprint[name].holes
        }
        if theirs := [name for name, edit in resets.items() if not edit]:
            raise Refused(
                f"`{theirs[0]}` has no hole, and its proof is a person's. It cannot be given other parents."
            )
        await rewrite.edit(
            (rewrite.after.blueprint[name].module, edit) for name, edit in resets.items() if edit
        )
        await rewrite.edit((self.module, edit) for edit in self.edits())
        for name in self.drafted:
            node = rewrite.after.blueprint.nodes.get(name)
            if node is None or node.errors:
                error = node.errors[0].split(": ", 1)[-1] if node else "the name is taken"
                self.faults.append(f"`{name}` does not compile: {error}")
            elif len(node.holes) != self.drafted[name].is_theorem or (
                SORRY in node.axioms and not node.holes
            ):
                self.faults.append(f"`{name}` has a `sorry` in its statement or its body.")
        if self.faults:
            raise Refused("\n".join(self.faults))
        await placeholders.reset_broken(rewrite)
        listings = [
            (rewrite.after.blueprint[name].module, edit)
            for name in reopened
            if name in rewrite.after.blueprint and rewrite.after.blueprint[name].holes
            for edit in placeholders.listing(
                rewrite, name, [_short(parent, name) for parent in self.parents[name]]
            )
        ]
        await rewrite.edit(listings)


async def carry_out(
    rewrite: Rewrite, root: str, draft: Draft
) -> tuple[dict[str, Vetted], dict[str, list[str]]]:
    """The draft's lemmas and parents by their full names. Raises `Refused` with the mechanical checks' complaints."""
    client = rewrite.project.client(root, rewrite.after, urgent=True)
    drafted: dict[str, Vetted] = {}
    faults: list[str] = []
    for lemma in draft.lemmas:
        try:
            each = await vet(client, lemma)
        except Refused as refusal:
            faults.append(str(refusal))
            continue
        faults += [f"`{each.name}` is stated twice."] if each.name in drafted else []
        drafted[each.name] = each
    planning = _Planning(rewrite, root, drafted)
    if not faults:
        planning.check_structure(draft)
    if faults := faults + planning.faults:
        raise Refused("\n".join(faults))
    await planning.carry_out()
    if unused := [
        n for n, each in drafted.items() if not each.is_theorem and not rewrite.after.blueprint.users(n)
    ]:
        raise Refused(f"`{unused[0]}` is an orphan: no lemma of the plan mentions it.")
    return drafted, planning.parents


async def rewrite_for(project: Project, root: str, draft: Draft, author: str, kind: RevisionKind) -> Rewrite:
    rewrite = Rewrite(project, author, kind, root, "")
    drafted, _ = await carry_out(rewrite, root, draft)
    added = ", ".join(_short(name, root) for name in drafted)
    hoped = {root: draft.proof} | {name: each.lemma.proof for name, each in drafted.items()}
    rewrite.proofs = {name: proof for name, proof in hoped.items() if proof.strip()}
    rewrite.summary = (
        draft.reason
        if kind == RevisionKind.REFINEMENT
        else f"{kind} of {root}" + (f": {added}" if added else "")
    )
    await placeholders.prune(rewrite, operators_too=kind == RevisionKind.DISCARD)
    await rewrite.validate()
    return rewrite
