name: Agent configuration

on: [pull_request, merge_group, push]

permissions: {}

jobs:
  tackcheck:
    name: tackcheck
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
          # With no credentials left behind, the merge base could not be fetched later.
          fetch-depth: 0
      # FILL IN: replace this placeholder with tackcheck's repository and a full commit hash.
      - uses: OWNER/tackcheck@0000000000000000000000000000000000000000
