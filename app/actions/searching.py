"""Library search, for the operator."""

from dataclasses import asdict

from ...lean import search as library
from ..run.supervisor import Supervisor
from .registry import Answer, action


@action
async def search(supervisor: Supervisor, query: str, limit: int = 10) -> Answer:
    """Finds declarations by a part of their name, by a type pattern or by meaning."""
    project = supervisor.project
    hits = await library.search(project.workspace, project.snapshot, query, limit)
    return Answer(
        "\n\n".join(hit.text for hit in hits) or "Nothing was found.",
        data={"hits": [asdict(hit) for hit in hits]},
    )
