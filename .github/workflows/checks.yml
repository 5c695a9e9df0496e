# Runs .ci/run: on the pinned versions for each change, and weekly on the newest and the lowest too.
name: Checks

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        versions: ${{ fromJSON(contains(fromJSON('["push", "pull_request"]'), github.event_name) && '["pinned"]' || '["pinned", "newest", "lowest"]') }}
    runs-on: ubuntu-latest
    # .ci/run installs Debian's Chromium. The newest libraries need a newer Python than gbviz does.
    container: python:${{ matrix.versions == 'newest' && '3.13' || '3.11' }}-bookworm
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: .ci/run
        env:
          VERSIONS: ${{ matrix.versions }}
