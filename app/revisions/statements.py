"""Changes to a statement, and the repair of the callers that they break."""

import itertools
import re

from ...core.blueprint import resolve
from ...core.errors import Problem, Refused
from ...core.node import Status
from ...core.patch import Edit
from ...core.plan import Lemma
from ...core.revision import RevisionKind
from ...core.target import Amendment, Review
from ...lean.audit.anchors import anchors
from ...lean.checker.reports import covered
from ...lean.checker.requests import CheckText
from ...lean.project.lakefile import module_name, name_parts
from ...lean.proving.candidates import unfit
from ..project.project import Project
from . import placeholders, plans
from .rewrite import Rewrite


def within_reach(project: Project, root: str, text: str) -> str:
    """An agent may propose a change only to its own node or to one under it."""
    try:
        return resolve(text, project.blueprint.under([root]))
    except Problem as problem:
        raise Refused(str(problem)) from None


def signature_of(project: Project, name: str) -> tuple[int, int]:
    origin = project.snapshot.origin(name)
    span = origin.command.outline.signature
    if span is None or project.blueprint[name].kind != "theorem":
        raise Refused(f"{name} is not a theorem of its own in a file with holes. Change it in your editor.")
    return origin.at(span[0]), origin.at(span[1])


async def restate(project: Project, name: str, signature: str, author: str, trusted: bool = True) -> Rewrite:
    """Gives a theorem new binders and a new type. Agents' proofs that then fail are reset, and a person's stay."""
    signature = signature.replace("\r\n", "\n").strip().removesuffix(":=").strip()
    start, stop = signature_of(project, name)
    if reason := unfit(signature):
        raise Refused(f"Refused: {reason}.")
    if not trusted:
        vetted = await plans.vet(project.client(name, urgent=True), Lemma(f"theorem proposed {signature}"))
        if vetted.text != f"theorem proposed {signature}{plans.PLACEHOLDER}":
            raise Refused("Give only the binders and the type.")
    rewrite = Rewrite(
        project, author, RevisionKind.STATEMENT, name, f"restated {name}", restated={name}, may_break=True
    )
    old = rewrite.before.blueprint[name]
    await rewrite.edit([(old.module, Edit(start, stop, signature))])
    node = rewrite.after.blueprint.nodes.get(name)
    outline = node and rewrite.after.origin(name).command.outline
    if not (node and outline and outline.body) or any(
        m.span[0] < outline.body[0] for m in rewrite.after.origin(name).command.report.errors
    ):
        errors = (node.errors if node else ()) or rewrite.after.blueprint.faults[-1:]
        raise Refused(f"The new statement does not elaborate.\n{errors[0] if errors else ''}".strip())
    if any(site.span[0] < outline.body[0] for site in rewrite.after.origin(name).command.report.holes):
        raise Refused("The new statement has a `sorry` in it.")
    if node.type_hash and node.type_hash == old.type_hash and node.text == old.text:
        raise Refused("That is the statement as it stands.")
    if (
        node.errors
        and (fill := project.history.fill(old))
        and (body := fill.before.partition(old.statement)[2])
    ):
        origin = rewrite.after.origin(name)
        rewrite.records.reopened.add(name)
        await rewrite.edit(
            [(old.module, Edit(origin.at(outline.body[0]), placeholders.extent(origin)[1], body.lstrip()))]
        )
    await placeholders.reset_broken(rewrite)
    await rewrite.validate()
    return rewrite


def as_binder(project: Project, name: str, hypothesis: str) -> str:
    """Gives a bare proposition its brackets, and a name that the theorem does not have yet."""
    hypothesis = hypothesis.strip()
    if re.match(r"[({⦃][^:()]+:(?!:)|\[.*\]$", hypothesis, re.DOTALL) and hypothesis.endswith(
        (")", "]", "}", "⦄")
    ):
        return hypothesis
    if re.match(r"[^\s:∀∃(]+\s*:(?!:)", hypothesis):
        return f"({hypothesis})"
    taken = set(re.findall(r"[\w']+", project.blueprint[name].text))
    fresh = next(each for each in (f"h{number or ''}" for number in itertools.count()) if each not in taken)
    return f"({fresh} : {hypothesis})"


async def assume(project: Project, name: str, binder: str, author: str, trusted: bool = True) -> Rewrite:
    start, stop = signature_of(project, name)
    origin, binder = project.snapshot.origin(name), as_binder(project, name, binder)
    text, colon = origin.module.source.text, origin.at(origin.command.outline.colon or 0)
    head = text[start:colon].rstrip()
    rewrite = await restate(
        project,
        name,
        f"{head} {binder}{text[start + len(head) : colon] or ' '}{text[colon:stop]}",
        author,
        trusted,
    )
    rewrite.kind, rewrite.summary = RevisionKind.HYPOTHESIS, f"assumed {binder} in {name}"
    # With `autoImplicit`, a misspelt variable becomes a new one, and the hypothesis then says nothing.
    strict = f"set_option autoImplicit false in\nexample {head} {binder} : True := trivial"
    loose = f"set_option autoImplicit false in\nexample {head} : True := trivial"
    unknown: list[set[str]] = []
    for probe in (strict, loose):
        report = await project.client(name, urgent=True)(CheckText(text=probe))
        unknown.append(
            {
                covered(probe, m.span)
                for m in report.messages
                if m.kind == "lean.unknownIdentifier._namedError"
            }
        )
    for word in sorted(unknown[0] - unknown[1]):
        if word not in re.findall(r"[\w'.]+", text[colon:stop]):
            raise Refused(f"The hypothesis does not elaborate. Unknown identifier `{word}`")
    return rewrite


async def repair_callers(rewrite: Rewrite, binder: str) -> list[str]:
    """Passes the new hypothesis as a hole at each call in a person's proof. Returns the callers that this mends."""
    if not (named := re.match(r"\(\s*([^\s:)]+)", binder)):
        return []
    short = re.escape(name_parts(rewrite.before.blueprint[rewrite.node].lean_name)[-1])
    mended: list[str] = []
    for name in rewrite.broken():
        for form in ("{} ({} := by sorry)", "({} ({} := by sorry))"):
            origin, texts, after = rewrite.after.origin(name), dict(rewrite.texts), rewrite.after
            if not (body := origin.command.outline.body):
                break
            calls = re.compile(rf"(?<![\w.'@])(?:[\w']+\.)*{short}(?![\w'!?])").finditer(
                origin.module.source.text, origin.at(body[0]), origin.stop
            )
            text = origin.module.source.text
            code = [
                call
                for call in calls
                if "--" not in text[text.rfind("\n", 0, call.start()) + 1 : call.start()]
            ]
            await rewrite.edit(
                (origin.module.name, Edit(*call.span(), form.format(call[0], named[1]))) for call in code
            )
            if name not in rewrite.broken():
                mended.append(name)
                break
            rewrite.texts, rewrite.after = texts, after
    return mended


async def with_import(project: Project, name: str, module: str, author: str) -> Rewrite:
    source = project.snapshot.origin(name).module.source
    if not re.fullmatch(r"[\w.'«» -]+", module) or module in source.header.imports:
        raise Refused(f"`{module}` is imported already, or is not a module's name.")
    first = project.snapshot.modules[source.unit.name].reading.commands[0].start
    lines = list(
        re.finditer(r"^(?:module|(?:public |meta )*import)\b.*\n", source.text[:first], re.MULTILINE)
    )
    line = f"import {module_name(name_parts(module))}\n"
    rewrite = Rewrite(project, author, RevisionKind.IMPORT, name, f"imported {module} in {source.unit.file}")
    at = lines[-1].end() if lines else 0
    try:
        await rewrite.edit([(source.unit.name, Edit(at, at, line if lines else line + "\n"))])
    except Problem as problem:
        raise Refused(str(problem)) from None
    await rewrite.validate()
    old, new = rewrite.before.blueprint, rewrite.after.blueprint
    if changed := [
        n
        for n, node in old.nodes.items()
        if node.type_hash and new[n].type_hash != node.type_hash and "sorry" not in node.statement
    ]:
        raise Refused(f"That import would change what `{changed[0]}` says.")
    rewrite.records.reopened |= {
        n
        for n, standing in project.standings().items()
        if standing.status == Status.STUCK and old[n].module == source.unit.name
    }
    return rewrite


async def amend_targets(rewrite: Rewrite, reason: str) -> list[str]:
    """Records the new anchor of each target that the rewrite changes, and returns those targets.

    One that cannot be compared counts as changed. Raises `Undecided` if the judge gives no answer.
    """
    project, affected = rewrite.project, rewrite.after.blueprint.affected(rewrite.restated)
    rows = {
        n: row for n, row in project.targets.present.items() if n in affected and row.review != Review.PENDING
    }
    now = await anchors(project.workspace, rewrite.after, rows)
    changed = [
        n for n, row in rows.items() if not (row.anchor and n in now) or row.anchor.differences(now[n])
    ]
    rewrite.records.amendments += [
        Amendment(rows[n].name, rows[n].anchor, now[n], reason) for n in changed if n in now
    ]
    return changed
