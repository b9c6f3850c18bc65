"""The audit. With the Lean programs under `programs/Formalize/Judge`, this is the trusted code."""
