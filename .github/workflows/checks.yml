name: Checks

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
    inputs:
      publish:
        description: Only publish the site
        type: boolean
        default: false

permissions:
  contents: read

jobs:
  checks:
    if: ${{ !inputs.publish }}
    runs-on: ubuntu-latest
    # Debian, because Ubuntu ships Chromium and Firefox only as snaps. Node 20 is the oldest that is supported.
    container:
      image: node:20-bookworm
      options: --shm-size=2g
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        command: [.ci/run, npm run test:large]
    env:
      NORMLAB_MODELS: distilgpt2,MiniLM,pythia-70m
      NORMLAB_CACHE: /opt/normlab
    steps:
      - uses: actions/checkout@v7
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - uses: actions/cache@v5
        with:
          path: ${{ env.NORMLAB_CACHE }}
          key: tools-${{ strategy.job-index }}-${{ hashFiles('tools/setup/**', 'tests/hosts/requirements.txt') }}
      - run: ${{ matrix.command }}

  publish:
    # On request, or after each push to main that passes, once the repository variable PUBLISH_PAGES is "true".
    if: >-
      !cancelled() && (inputs.publish ||
      (github.event_name == 'push' && vars.PUBLISH_PAGES == 'true' && needs.checks.result == 'success'))
    needs: checks
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      contents: read
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 22
      - run: npm ci --ignore-scripts
      - run: npm run build
      - uses: actions/upload-pages-artifact@v5
        with:
          path: dist/site
      - id: deployment
        uses: actions/deploy-pages@v5
