"""A paper's blueprint on its way into a module."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from ...agents.job import Brief, Item, Job, Model
from ...agents.protocol import OfferPaper, ReviewPaper
from ...core.attempt import Outcome, Rung
from ...core.blueprint import resolve
from ...core.calls import Handlers
from ...core.errors import Problem, Refused
from ...core.node import Status
from ...core.note import Note, NoteKind
from ...core.paper import Citation, Paper, Statement
from ...core.patch import Edit
from ...core.plan import PaperDraft, StatedTarget
from ...core.revision import RevisionKind
from ...core.target import Review, Target
from ...core.text import clip
from ...lean.project.snapshot import Snapshot
from ...lean.proving.automation import Lemmas
from ...lean.proving.candidates import Constraints
from ...lean.proving.probes import probe
from ..project.project import Project
from ..revisions import disproofs, plans
from ..revisions.editor import Editor
from ..revisions.rewrite import Rewrite

# A plan needs a node to stand above. This one is at the end of the module in previews, and is never written.
SCAFFOLD = "formalize_paper"


async def scaffolded(project: Project, module: str, summary: str = "") -> Rewrite:
    rewrite = Rewrite(project, Rung.BLUEPRINTER, RevisionKind.BLUEPRINT, "", summary)
    text = rewrite.before.modules[module].source.text
    gap = "" if not text or text.endswith("\n\n") else "\n" if text.endswith("\n") else "\n\n"
    await rewrite.edit(
        [(module, Edit(len(text), len(text), f"{gap}theorem _root_.{SCAFFOLD} : True{plans.PLACEHOLDER}\n"))]
    )
    if SCAFFOLD not in rewrite.after.blueprint or rewrite.after.blueprint[SCAFFOLD].errors:
        raise Problem(
            f"Nothing can be added at the end of {rewrite.before.modules[module].file}. Mend it first."
        )
    return rewrite


def job(
    project: Project, at: Snapshot, paper: Paper, wanted: list[Statement], models: dict[str, Model]
) -> Job:
    visible, standings = at.visible(SCAFFOLD), project.standings(of=at)
    source = at.origin(SCAFFOLD).module.source
    imports = {
        name
        for each in (source, *(m.source for m in source.visible.values()))
        for name in each.header.imports
    }
    brief = Brief(
        SCAFFOLD,
        lean=project.workspace.launcher.toolchain.version,
        imports=tuple(dict.fromkeys(source.header.imports)),
        mathlib=any(name.startswith("Mathlib") for name in imports),
        definitions=tuple(
            Item(node.name, clip(node.text, 1500)) for node in visible if node.kind != "theorem"
        )[-100:],
        known=tuple(
            Item(
                node.name,
                clip(node.statement, 800),
                status="" if standings[node.name].status == Status.PROVED else "not proved yet",
            )
            for node in visible
            if node.kind == "theorem"
        )[-200:],
        history=(
            "\n".join(
                f"- `{each.label}`: {each.kind}, {clip(' '.join(each.text.split()), 10_000)[:70]}…"
                for each in paper.statements
            ),
        )
        * bool(paper.statements),
        source=paper.text,
        plan=tuple(Item(each.label, each.text) for each in wanted),
        pdf=paper.pdf,
        pages=paper.pages,
    )
    constraints = Constraints(project.settings.policy, {}, project.settings.check_seconds)
    return Job(Rung.BLUEPRINTER, brief, at.origin(SCAFFOLD).skeleton, constraints, Lemmas(), models=models)


class Drafting:
    """Answers the blueprinter's calls about its draft."""

    def __init__(self, editor: Editor, module: str, paper: Paper, wanted: list[Statement]) -> None:
        self.project, self._editor, self._module = editor.project, editor, module
        self._paper, self._wanted = paper, wanted
        self.handlers: Handlers = {ReviewPaper: self._review, OfferPaper: self._adopt}
        self._by_label = {each.label: each for each in paper.statements}
        self._probed: dict[str, str] = {}
        self.targets: list[str] = []

    def _label_faults(
        self, drafted: dict[str, plans.Vetted], targets: list[str], missing: Iterable[tuple[str, str]]
    ) -> list[str]:
        faults = [
            f"The target `{name}` has to be an entry with a `source`."
            for name in targets
            if name not in drafted or not drafted[name].lemma.source
        ]
        sources = Counter(each.lemma.source for each in drafted.values() if each.lemma.source)
        for name, each in drafted.items() if not self._paper.pdf else ():
            if (label := each.lemma.source) and label not in self._by_label:
                faults.append(
                    f"`{name}` gives the source `{label}`, and no statement of the paper has that label."
                )
            elif label and (self._by_label[label].kind == "definition") == each.is_theorem:
                faults.append(
                    f"`{name}` has the wrong keyword for `{label}`, which is a {self._by_label[label].kind}."
                )
            elif sources[label] > 1 and name in targets:
                faults.append(
                    f"`{label}` is the source of several entries. One theorem has to state a target whole."
                )
        stated = {drafted[name].lemma.source for name in targets if name in drafted} | {
            label for label, _ in missing
        }
        wanted = [] if self._paper.pdf else [each.label for each in self._wanted]
        return faults + [
            f"The target `{label}` is neither stated nor listed as missing."
            for label in wanted
            if label not in stated
        ]

    def _origin(self, label: str) -> str:
        found = self._by_label.get(label)
        return f"{label}, {found.place}\n{found.text}" if found else f"{label}, {self._paper.name}"

    async def _rewritten(self, given: PaperDraft) -> Rewrite:
        """Its citations say which of the new nodes are targets."""
        rewrite = await scaffolded(self.project, self._module, f"blueprint of {self._paper.name}")
        drafted, parents = await plans.carry_out(rewrite, SCAFFOLD, given.draft)
        if faults := self._label_faults(drafted, targets := parents[SCAFFOLD], given.missing):
            raise Refused("\n".join(faults))
        text = rewrite.after.modules[self._module].source.text
        end = max(
            len(text[: rewrite.after.origin(SCAFFOLD).command.start].rstrip()) + 1,
            len(rewrite.before.modules[self._module].source.text),
        )
        await rewrite.edit([(self._module, Edit(end, len(text), ""))] if drafted else [])
        try:
            rewrite.records.notes = [
                Note(resolve(node, drafted), NoteKind.SOURCE_GAP, why) for node, why in given.gaps
            ]
        except Problem as problem:
            raise Refused(f"A gap has to name one of the entries. {problem}") from None
        rewrite.records.citations = [
            Citation(name, self._paper.name, label, self._origin(label), target=name in targets)
            for name in dict.fromkeys([*targets, *drafted])
            if (label := drafted[name].lemma.source)
        ]
        return rewrite

    async def _review(self, call: ReviewPaper) -> list[StatedTarget]:
        project, rewrite = (
            self.project,
            await self._editor.apply(lambda: self._rewritten(call.draft), dry=True),
        )
        origins = {each.node: each.origin for each in rewrite.records.citations if each.target}
        after, blueprint = rewrite.after, rewrite.after.blueprint
        fresh = [
            name for name in blueprint.nodes if name not in rewrite.before.blueprint and name != SCAFFOLD
        ]
        false = await disproofs.counterexamples(project, after, fresh)
        # A target that is false in the paper is still stated as it stands there.
        if wrong := {name: why for name, why in false.items() if name not in origins}:
            raise Refused(disproofs.falsehoods(wrong))
        settings = project.settings
        constraints = Constraints(settings.policy, disproofs.unproved(project, after), settings.check_seconds)
        found: list[StatedTarget] = []
        for name in origins:
            node, definitions = blueprint[name], blueprint.ordered(blueprint.definitions(name))
            signs = (
                [f"`{name}`: It is false for {false[name] or 'some values'}. Lean has checked that."]
                if name in false
                else []
            )
            for each in (*definitions, node):
                if each.name in fresh:
                    signs += [
                        f"`{each.name}`: {sign}"
                        for sign in await probe(
                            project.client(each.name, after), after.declaration(each.name), constraints
                        )
                    ]
            self._probed[name] = "\n".join(signs)
            found.append(
                StatedTarget(
                    name=name,
                    source=origins[name].partition("\n")[2] or origins[name],
                    prose=node.prose.partition("\n\nProof sketch:")[0],
                    lean=node.statement,
                    blind=re.sub(r"^theorem \S+", "theorem claim", node.statement),
                    definitions="\n\n".join(
                        each.text[each.text.rfind(each.statement) :] for each in definitions
                    ),
                    probes=self._probed[name],
                )
            )
        return found

    async def _adopt(self, call: OfferPaper) -> Outcome:
        project = self.project
        missing = [
            Note("", NoteKind.MISSING, f"{self._origin(label).partition(chr(10))[0]}: {prerequisite}")
            for label, prerequisite in call.draft.missing
        ]

        async def make() -> Rewrite:
            rewrite = await self._rewritten(call.draft)
            records, nodes = rewrite.records, rewrite.after.blueprint
            targets = [nodes[each.node] for each in records.citations if each.target]
            records.paper = self._paper.name, self._paper.text
            records.notes += missing
            records.targets = [
                Target(node.name, node.module, node.file, review=Review.PENDING) for node in targets
            ]
            records.citations = [
                replace(
                    each, reading=call.readings.get(each.node, ""), probes=self._probed.get(each.node, "")
                )
                for each in records.citations
            ]
            rewrite.dry = not targets
            return rewrite

        rewrite = await self._editor.apply(make)
        self.targets = [target.name for target in rewrite.records.targets]
        for label, prerequisite in call.draft.missing:
            project.alert(f"! {label} is left out. The library lacks: {prerequisite}")
        for note in missing if rewrite.dry else ():
            project.store.notes.add(note)
        return Outcome.FAILED if rewrite.dry else Outcome.ANSWERED
