"""A paper's blueprint on its way into a module."""

import json
import re
from collections import Counter
from dataclasses import replace

from pydantic import TypeAdapter

from ...agents.job import Brief, Item, Job, Model
from ...core.anchor import Difference
from ...core.blueprint import resolve
from ...core.budget import Allowance
from ...core.errors import Problem, Refused
from ...core.ladder import Outcome, Rung
from ...core.node import Status
from ...core.paper import Paper, Statement
from ...core.patch import Edit
from ...core.plan import Draft
from ...core.text import clip
from ...lean.project.snapshot import Snapshot
from ...lean.proving.automation import Lemmas
from ...lean.proving.candidates import Constraints
from ...lean.proving.probes import probe
from ...store.tables import Attempt
from ..project.project import Project
from ..reports.formats import side_by_side
from ..revisions import plans
from ..revisions.journal import Stale
from ..revisions.rewrite import Rewrite
from ..run.budget import Budget
from ..run.results import Scribe
from ..run.service import ProverService

PAPER = TypeAdapter(Paper)
# A plan needs a node to stand above. This one is at the end of the module in previews, and is never written.
SCAFFOLD = "formalize_paper"
Pairs = list[tuple[str, str]]


async def scaffolded(project: Project, module: str, summary: str = "") -> Rewrite:
    rewrite = Rewrite(project, Rung.BLUEPRINTER, "blueprint", "", summary)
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


def comparison(
    project: Project, name: str, at: Snapshot | None = None, notes: dict[str, str] | None = None
) -> str:
    """A target as a person reviews it: the source beside the Lean, then what was found out about it."""
    blueprint = (at or project.snapshot).blueprint
    notes = notes or {
        note.kind: note.text for note in project.history.notes(name, "origin", "reading", "probes")
    }
    definitions = [node.text for node in blueprint.ordered(blueprint.definitions(name))]
    beside = side_by_side(
        Difference(name, notes.get("origin", ""), "\n\n".join([*definitions, blueprint[name].statement])),
        ("source", "Lean"),
    )
    titles = {"reading": "The Lean, as a model read it without the source", "probes": "Probes"}
    return "\n\n".join(
        [beside, *(f"{title}:\n{notes[kind]}" for kind, title in titles.items() if notes.get(kind))]
    )


class PaperService(ProverService):
    def __init__(
        self, scribe: Scribe, budget: Budget, attempt: Attempt, job: Job, at: Snapshot, paper: Paper
    ) -> None:
        super().__init__(scribe, budget, attempt, job, Allowance(float("inf")))
        self._lean, self._module, self._paper = (
            self.project.client(SCAFFOLD, at),
            at.blueprint[SCAFFOLD].module,
            paper,
        )
        self._by_label = {each.label: each for each in paper.statements}
        self._probed: dict[str, str] = {}
        self.targets: list[str] = []

    def _label_faults(
        self, drafted: dict[str, plans.Vetted], targets: list[str], missing: Pairs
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
        wanted = [] if self._paper.pdf else [item.name for item in self.job.brief.plan]
        return faults + [
            f"The target `{label}` is neither stated nor listed as missing."
            for label in wanted
            if label not in stated
        ]

    def _origin(self, label: str) -> str:
        found = self._by_label.get(label)
        return f"{label}, {found.place}\n{found.text}" if found else f"{label}, {self._paper.name}"

    async def _rewritten(self, draft: Draft, gaps: Pairs, missing: Pairs) -> tuple[Rewrite, list[str]]:
        rewrite = await scaffolded(self.project, self._module, f"blueprint of {self._paper.name}")
        drafted, parents = await plans.carry_out(rewrite, SCAFFOLD, draft)
        if faults := self._label_faults(drafted, targets := parents[SCAFFOLD], missing):
            raise Refused("\n".join(faults))
        text = rewrite.after.modules[self._module].source.text
        end = max(
            len(text[: rewrite.after.origin(SCAFFOLD).command.start].rstrip()) + 1,
            len(rewrite.before.modules[self._module].source.text),
        )
        await rewrite.edit([(self._module, Edit(end, len(text), ""))] if drafted else [])
        rewrite.validate() if drafted else None
        try:
            rewrite.notes = [
                (resolve(node, drafted), "source gap", explanation) for node, explanation in gaps
            ]
        except Problem as problem:
            raise Refused(f"A gap has to name one of the entries. {problem}") from None
        rewrite.notes += [
            (name, "origin", self._origin(each.lemma.source))
            for name, each in drafted.items()
            if each.lemma.source
        ]
        return rewrite, targets

    async def review_paper(self, draft: object, gaps: Pairs, missing: Pairs) -> list[dict[str, str]]:
        """After the mechanical checks, what the reviewer is shown of each target."""
        project = self.project
        async with project.lock:
            rewrite, targets = await self._rewritten(plans.DRAFT.validate_python(draft), gaps, missing)
        after, blueprint = rewrite.after, rewrite.after.blueprint
        fresh = [
            name for name in blueprint.nodes if name not in rewrite.before.blueprint and name != SCAFFOLD
        ]
        false = await plans.counterexamples(project, after, fresh)
        # A target that is false in the paper is still stated as it stands there.
        if wrong := [
            f"`{name}` is false{f' for {why}' if why else ''}. Lean has checked that."
            for name, why in false.items()
            if name not in targets
        ]:
            raise Refused("\n".join(wrong))
        constraints = replace(self.job.constraints, banned=plans.unproved(project, after))
        origins = {name: text for name, kind, text in rewrite.notes if kind == "origin"}
        found: list[dict[str, str]] = []
        for name in targets:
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
                {
                    "name": name,
                    "source": origins[name].partition("\n")[2] or origins[name],
                    "prose": node.prose.partition("\n\nProof sketch:")[0],
                    "lean": node.statement,
                    "blind": re.sub(r"^theorem \S+", "theorem claim", node.statement),
                    "definitions": "\n\n".join(
                        each.text[each.text.rfind(each.statement) :] for each in definitions
                    ),
                    "probes": self._probed[name],
                }
            )
        return found

    async def adopt_paper(self, draft: object, gaps: Pairs, missing: Pairs, readings: dict[str, str]) -> str:
        project = self.project
        async with project.lock:
            rewrite, self.targets = await self._rewritten(plans.DRAFT.validate_python(draft), gaps, missing)
            for label, prerequisite in missing:
                project.history.note(
                    "", "missing prerequisite", f"{self._origin(label).partition(chr(10))[0]}: {prerequisite}"
                )
                project.say(f"! {label} is left out. The library lacks: {prerequisite}")
            if not self.targets:
                return Outcome.FAILED
            for name in self.targets:
                rewrite.notes += [
                    (name, "source", self._paper.text),
                    (name, "reading", readings[name]),
                    (name, "probes", self._probed[name]),
                ]
            try:
                revision = rewrite.apply()
            except Stale:
                await project.refresh()
                raise Refused("The file was saved meanwhile. Hand in the same blueprint again.") from None
            project.history.save(self.attempt, outcome=Outcome.WRITTEN, revision=revision.id)
            for name in self.targets:
                project.targets.await_review(project.blueprint[name])
                self._scribe.ask_review(name, comparison(project, name))
            stated = json.loads(project.store.recall(f"stated {self._paper.name}") or "{}")
            labels = {
                text.partition(",")[0]: name
                for name, kind, text in rewrite.notes
                if kind == "origin" and name in self.targets
            }
            project.store.remember(f"stated {self._paper.name}", "", json.dumps(stated | labels))
            await project.settle()
        return Outcome.WRITTEN
