"""What commands have settled for the project, and for single nodes."""

from ..core.budget import NodeSettings
from ..core.paper import Guide
from .connection import Connection, Part, Slot
from .tables import NODE_SETTINGS, SETTING


class SettingStore(Part):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        # The files that commands have named. Outside a Lake library, these are the project.
        self.files = Slot[list[str]](connection, SETTING, "files", list[str], [])
        # Every node that has had a hole.
        self.opened = Slot[list[str]](connection, SETTING, "opened", list[str], [])
        # What a person's blueprint says of each declaration. None until one has been looked for.
        self.guides = Slot[dict[str, Guide] | None](connection, SETTING, "guides", dict[str, Guide], None)
        # Names the installation of formalize, and the folder, that the cache was made by.
        self.installation = Slot[str](connection, SETTING, "installation", str, "")
        # A hash of each target's entry in `formalize.lock`, as it was when the store last agreed with it.
        self.agreed = Slot[dict[str, str]](connection, SETTING, "lock", dict[str, str], {})
        self.had_dashboard = Slot[bool](connection, SETTING, "dashboard", bool, False)

    def of(self, node: str) -> NodeSettings:
        return self._db.one(NODE_SETTINGS, NODE_SETTINGS.c.node == node) or NodeSettings(node)

    def put(self, settings: NodeSettings) -> None:
        self._db.put(NODE_SETTINGS, [settings])
