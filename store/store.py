"""The store as the rest of the product sees it. Each operation is one transaction, unless it is inside another."""

from contextlib import ExitStack, closing
from pathlib import Path

from .attempts import AttemptStore, SpendingStore, TraceStore
from .cache import CacheStore
from .connection import Connection
from .database import FILE, open_database
from .hosts import HostClaim
from .revisions import NoteStore, ProposalStore, RevisionStore
from .settings import SettingStore
from .targets import PaperStore, TargetStore
from .view import QueueStore, ViewStore


class Store:
    def __init__(self, folder: Path, thorough: bool = False) -> None:
        with ExitStack() as stack:
            stack.enter_context(closing(HostClaim(folder)))
            connection = stack.enter_context(closing(Connection(open_database(folder, thorough))))
            self.transaction, self.close = connection.transaction, stack.pop_all().close
        self.attempts, self.traces = AttemptStore(connection), TraceStore(connection)
        self.spending = SpendingStore(connection)
        self.revisions, self.notes = RevisionStore(connection), NoteStore(connection)
        self.proposals = ProposalStore(connection)
        self.targets, self.papers = TargetStore(connection), PaperStore(connection)
        self.settings, self.cache = SettingStore(connection), CacheStore(connection)
        self.view, self.queue = ViewStore(connection), QueueStore(connection)

    @staticmethod
    def exists(folder: Path) -> bool:
        return (folder / FILE).exists()
