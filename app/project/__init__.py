"""The open project: its lock, settings, snapshot, targets and watcher."""
