"""The editor, which alone writes the files, and the kinds of edit that it makes."""
