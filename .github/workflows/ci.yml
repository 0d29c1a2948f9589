name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # This one stays in the runner's tool cache, where .ci/node-24 finds it. The next comes first on the PATH.
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: actions/setup-node@v5
        with:
          node-version: 20
          cache: npm
      - name: Allow the user namespaces that bubblewrap and unshare need
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
        env:
          # Ubuntu's own Chromium is a snap.
          CHROMIUM: /usr/bin/google-chrome
