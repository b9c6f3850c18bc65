"""The toolchain, the sandbox, and the one launcher of Lean processes."""
