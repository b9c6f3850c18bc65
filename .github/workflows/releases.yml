name: Lean releases

on:
  push:
    branches: [main]
    paths: ["lean/**", ".github/workflows/releases.yml"]
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    name: ${{ matrix.lean }} on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15]
        lean: [v4.24.0, v4.27.0, v4.30.0, v4.33.0, v4.34.1, v4.36.0, v4.37.0-rc1, stable]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v6
      - name: Let the sandbox start
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install Lean as elan's default
        shell: bash
        env:
          TOOLCHAIN: leanprover/lean4:${{ matrix.lean }}
        run: |
          curl -sSfL https://elan.lean-lang.org/elan-init.sh | sh -s -- -y --default-toolchain "$TOOLCHAIN"
          "$HOME/.elan/bin/lean" --version
      - name: Prove and audit one theorem
        run: ./run doctor
      - name: Test
        run: ./run test
