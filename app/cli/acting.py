"""The operator's actions, from the command line."""

from typing import Annotated, Any

import typer

from ...core.errors import Problem
from .shell import (
    BudgetOption,
    DryRun,
    ModelOption,
    NodeArgument,
    TokenLimit,
    act,
    initialised,
    model_flags,
    run,
    show,
)

commands = typer.Typer()
Approve = Annotated[bool, typer.Option("--approve", help="Needed if this changes a target.")]


def _do(name: str, flags: dict[str, Any] | None = None, /, **arguments: Any) -> dict[str, Any]:
    answer = run(act(name, flags, **arguments))
    show("\n".join(filter(None, [answer.diff, answer.text])) or "Done.")
    return answer.data


@commands.command()
def split(
    node: NodeArgument,
    lemma: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="`theorem name … : …`. With none, the planner is asked."),
    ] = None,
    model: ModelOption = None,
    budget: BudgetOption = None,
    token_limit: TokenLimit = None,
    dry_run: DryRun = False,
) -> None:
    """Add lemmas as the node's parents."""
    if dry_run and not lemma:
        raise Problem("`--dry-run` needs `--lemma`: asking the planner costs money.")
    _do(
        "split",
        model_flags(model, budget, token_limit),
        node=node,
        lemmas=lemma or [],
        dry=dry_run,
    )


@commands.command()
def assume(
    node: NodeArgument,
    binder: Annotated[str, typer.Argument(help="Such as '(h : 0 < n)'.")],
    approve: Approve = False,
    repair: Annotated[
        bool, typer.Option("--repair", help="Pass it as a new hole at each call that would break.")
    ] = False,
    dry_run: DryRun = False,
) -> None:
    """Add a hypothesis to a theorem."""
    if (
        _do("assume", node=node, binder=binder, approve=approve, repair=repair, dry=dry_run)["broken"]
        and not repair
    ):
        show(f"{'Add' if dry_run else 'To mend the callers too, `formalize undo` and add'} `--repair`.")


@commands.command()
def restate(
    node: NodeArgument,
    signature: Annotated[str, typer.Argument(help="All that stands between the name and `:=`.")],
    approve: Approve = False,
    dry_run: DryRun = False,
) -> None:
    """Replace a theorem's binders and type."""
    _do("restate", node=node, signature=signature, approve=approve, dry=dry_run)


@commands.command()
def attempt(
    node: NodeArgument,
    proof: Annotated[str, typer.Argument(help="Tactics.")],
    hole: Annotated[int, typer.Option(metavar="N", min=1, help="Which of the node's holes.")] = 1,
    dry_run: DryRun = False,
) -> None:
    """Try tactics at a hole, and write them if they close it."""
    _do("attempt", node=node, proof=proof, hole=hole, dry=dry_run)


@commands.command()
def hint(node: NodeArgument, text: Annotated[str, typer.Argument(help="Advice in plain words.")]) -> None:
    """Tell the node's prover something."""
    _do("hint", node=node, text=text)


@commands.command()
def consult(
    node: NodeArgument,
    question: Annotated[
        str, typer.Argument(help="With none, the partner gives its advice on the node.")
    ] = "",
    model: ModelOption = None,
    budget: BudgetOption = None,
    token_limit: TokenLimit = None,
) -> None:
    """Ask the discussion partner about a node."""
    _do(
        "consult",
        model_flags(model, budget, token_limit),
        node=node,
        question=question,
    )


@commands.command()
def retry(
    node: NodeArgument,
    budget: Annotated[
        float | None, typer.Option(metavar="USD", help="The node's own budget from now on.")
    ] = None,
    model: Annotated[str, typer.Option(metavar="ID", help="The node's own model from now on.")] = "",
) -> None:
    """Open a stuck node again."""
    _do("retry", node=node, budget=budget, model=model)


@commands.command()
def approve(
    node: Annotated[str, typer.Argument(help="A node that something waits at.", show_default=False)] = "",
    every: Annotated[bool, typer.Option("--all", help="Take all changed targets and held writes.")] = False,
    dry_run: DryRun = False,
) -> None:
    """Take a proposal, a held write or a target's changed statement."""
    if bool(node) == every:
        raise Problem("Name one node, or give `--all`.")
    _do("approve", node=node, every=every, dry=dry_run)


@commands.command()
def reject(node: NodeArgument) -> None:
    """Turn down a proposal or a held write."""
    _do("reject", node=node)


@commands.command()
def discard(node: NodeArgument, dry_run: DryRun = False) -> None:
    """Remove the lemmas of an unfinished plan."""
    _do("discard", node=node, dry=dry_run)


@commands.command()
def drop(node: NodeArgument) -> None:
    """Stop treating a declaration as a target."""
    _do("drop", node=node)


@commands.command()
def undo(
    revision: Annotated[int | None, typer.Argument(help="A number from `formalize log`.")] = None,
    dry_run: DryRun = False,
) -> None:
    """Take back your last action, or a revision."""
    _do("undo", revision=revision, dry=dry_run)


@commands.command()
def redo(dry_run: DryRun = False) -> None:
    """Take back the last undo."""
    _do("redo", dry=dry_run)


def _steer(name: str, /, **arguments: Any) -> None:
    from ..project.lock import is_supervised

    if not is_supervised(initialised()):
        raise Problem("No run is going on in this project.")
    _do(name, **arguments)


@commands.command()
def cancel(node: NodeArgument) -> None:
    """Stop the prover that is at work on a node."""
    _steer("cancel", node=node)


@commands.command()
def pause() -> None:
    """Pause the run that is going on."""
    _steer("pause")


@commands.command()
def resume() -> None:
    """Resume a paused run."""
    _steer("resume")


@commands.command()
def configure(
    workers: Annotated[int | None, typer.Option(metavar="N", help="How many provers work at once.")] = None,
    budget: Annotated[
        float | None, typer.Option(metavar="USD", help="The most that the run may spend.")
    ] = None,
) -> None:
    """Change a run's number of provers or its budget."""
    _steer("configure", workers=workers, budget=budget)
