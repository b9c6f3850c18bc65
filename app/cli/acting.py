"""The operator's actions, from the command line."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ...core.errors import Problem
from ..actions import requests
from ..actions.requests import Told
from .shell import (
    BudgetOption,
    DryRun,
    ModelOption,
    NodeArgument,
    TokenLimit,
    act,
    command_limits,
    initialised,
    model_flags,
    run,
    show,
)

commands = typer.Typer()
Reason = Annotated[
    str, typer.Option(metavar="TEXT", help="Why a target changes, for the report and the lock.")
]
ApproveOption = Annotated[bool, typer.Option("--approve", help="Needed if this changes a target.")]


def _do(action: requests.Action[Told], flags: dict[str, Any] | None = None) -> Told:
    response = run(act(action, flags))
    show("\n".join(filter(None, [response.diff, response.text])) or "Done.")
    return response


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
    if lemma:
        _do(requests.Split(node, tuple(lemma), dry=dry_run))
    else:
        flags = model_flags(model, budget, token_limit)
        _do(requests.AskPlanner(node, limits=command_limits(initialised(), flags)), flags)


@commands.command()
def assume(
    node: NodeArgument,
    binder: Annotated[str, typer.Argument(help="Such as '(h : 0 < n)'.")],
    approve: ApproveOption = False,
    reason: Reason = "",
    repair: Annotated[
        bool, typer.Option("--repair", help="Pass it as a new hole at each call that would break.")
    ] = False,
    dry_run: DryRun = False,
) -> None:
    """Add a hypothesis to a theorem."""
    if _do(requests.Assume(node, binder, approve, repair, reason, dry=dry_run)).broken and not repair:
        show(f"{'Add' if dry_run else 'To mend the callers too, `formalize undo` and add'} `--repair`.")


@commands.command()
def restate(
    node: NodeArgument,
    signature: Annotated[str, typer.Argument(help="All that stands between the name and `:=`.")],
    approve: ApproveOption = False,
    reason: Reason = "",
    dry_run: DryRun = False,
) -> None:
    """Replace a theorem's binders and type."""
    _do(requests.Restate(node, signature, approve, reason, dry=dry_run))


@commands.command()
def attempt(
    node: NodeArgument,
    proof: Annotated[str, typer.Argument(help="Tactics.")],
    hole: Annotated[int, typer.Option(metavar="N", min=1, help="Which of the node's holes.")] = 1,
    dry_run: DryRun = False,
) -> None:
    """Try tactics at a hole, and write them if they close it."""
    _do(requests.TryProof(node, proof, hole, dry=dry_run))


@commands.command()
def hint(node: NodeArgument, text: Annotated[str, typer.Argument(help="Advice in plain words.")]) -> None:
    """Tell the node's prover something."""
    _do(requests.GiveHint(node, text))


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
    flags = model_flags(model, budget, token_limit)
    _do(requests.Consult(node, question, limits=command_limits(initialised(), flags)), flags)


@commands.command()
def retry(
    where: Annotated[
        str,
        typer.Argument(
            metavar="[NODE|FILE]", help="A node, or a file for its stuck nodes.", show_default=False
        ),
    ] = "",
    every: Annotated[bool, typer.Option("--all", help="Take every stuck node.")] = False,
    budget: Annotated[
        float | None, typer.Option(metavar="USD", help="The node's own budget from now on.")
    ] = None,
    model: Annotated[str, typer.Option(metavar="ID", help="The node's own model from now on.")] = "",
) -> None:
    """Open stuck nodes again."""
    if bool(where) == every:
        raise Problem("Name one node or file, or give `--all`.")
    is_file = where.endswith(".lean") and Path(where).is_file()
    _do(requests.Retry(str(Path(where).resolve()) if is_file else where, every, budget, model))


@commands.command()
def approve(
    node: Annotated[str, typer.Argument(help="A node that something waits at.", show_default=False)] = "",
    every: Annotated[bool, typer.Option("--all", help="Take all changed targets and held writes.")] = False,
    reason: Reason = "",
    dry_run: DryRun = False,
) -> None:
    """Take a proposal, a held write or a target's changed statement."""
    if bool(node) == every:
        raise Problem("Name one node, or give `--all`.")
    _do(requests.Approve(node, every, reason, dry=dry_run))


@commands.command()
def reject(node: NodeArgument) -> None:
    """Turn down a proposal or a held write."""
    _do(requests.Reject(node))


@commands.command()
def discard(node: NodeArgument, dry_run: DryRun = False) -> None:
    """Remove the lemmas of an unfinished plan."""
    _do(requests.Discard(node, dry=dry_run))


@commands.command()
def drop(node: NodeArgument) -> None:
    """Stop treating a declaration as a target."""
    _do(requests.Drop(node))


@commands.command()
def undo(
    revision: Annotated[int | None, typer.Argument(help="A number from `formalize log`.")] = None,
    dry_run: DryRun = False,
) -> None:
    """Take back your last action, or a revision."""
    _do(requests.Undo(revision, dry=dry_run))


@commands.command()
def redo(dry_run: DryRun = False) -> None:
    """Take back the last undo."""
    _do(requests.Redo(dry=dry_run))


@commands.command()
def lock() -> None:
    """Write formalize.lock, so that the targets' anchors travel with the repository."""
    _do(requests.WriteLock())


def _steer(action: requests.Action[requests.Response]) -> None:
    from ..project.lock import is_supervised

    if not is_supervised(initialised()):
        raise Problem("No run is going on in this project.")
    _do(action)


@commands.command()
def cancel(node: NodeArgument) -> None:
    """Stop the prover that is at work on a node."""
    _steer(requests.Cancel(node))


@commands.command()
def pause() -> None:
    """Pause the run that is going on."""
    _steer(requests.Pause())


@commands.command()
def resume() -> None:
    """Resume a paused run."""
    _steer(requests.Resume())


@commands.command()
def configure(
    workers: Annotated[int | None, typer.Option(metavar="N", help="How many provers work at once.")] = None,
    budget: Annotated[
        float | None, typer.Option(metavar="USD", help="The most that the run may spend.")
    ] = None,
) -> None:
    """Change a run's number of provers or its budget."""
    _steer(requests.Configure(workers, budget))
