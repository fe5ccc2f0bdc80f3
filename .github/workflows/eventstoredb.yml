name: EventStoreDB

on:
  push:
    branches: [main]
  pull_request:
    paths:
      - libs/store/**
      - test/support/**
      - package-lock.json
      - .github/workflows/eventstoredb.yml
  workflow_dispatch:

permissions:
  contents: read

jobs:
  conformance:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        include:
          - image: docker.eventstore.com/eventstore/eventstoredb-ee:24.10
            insecure: EVENTSTORE_INSECURE
            scheme: esdb
          - image: kurrentplatform/kurrentdb:26.0
            insecure: KURRENTDB_INSECURE
            scheme: kurrentdb
    services:
      eventstoredb:
        image: ${{ matrix.image }}
        ports:
          - 2113:2113
        options: >-
          --env ${{ matrix.insecure }}=true
          --health-cmd "curl --fail http://localhost:2113/health/live"
          --health-interval 2s
          --health-retries 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - name: Install PostgreSQL, the read store
        run: sudo apt-get update && sudo apt-get install --yes postgresql
      - run: npm ci
      - name: Run the conformance suite
        env:
          DIBS_TEST_ESDB_URL: ${{ matrix.scheme }}://127.0.0.1:2113?tls=false
        run: npm run jest -- -i libs/store/src/eventstoredb -t 'against a real server' --json --outputFile=results.json
      - name: Fail if it was skipped
        run: jq --exit-status '.numPassedTests > 0' results.json
