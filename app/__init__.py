"""The supervisor, the command line, the dashboard and the reports."""
