# Copy to .github/workflows/. nightly.md says how to make the baseline.
name: FLOPs nightly

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # In another repository, replace the dot with your copy of flopslib: a path, a wheel or a git address.
      - run: pip install .
      - run: sweep experiment=nightly hydra.sweep.dir=outputs/nightly
      # Also after a sweep in which points failed, so that the summary names them.
      - if: ${{ !cancelled() }}
        run: sweep check outputs/nightly --baseline baselines/nightly --output outputs/nightly
      - if: ${{ !cancelled() }}
        run: cat outputs/nightly/check.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: flops-nightly
          path: outputs/nightly
