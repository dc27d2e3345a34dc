name: planscope check
description: Fails when a query does more work than its baseline, and says what changed in its plan and why.
branding:
  icon: activity
  color: blue

inputs:
  config:
    description: The configuration file, from the repository's root.
    default: planscope.toml
  db:
    description: A database file or URL, in place of the one in the configuration. Pass a password as a secret.
    default: ""
  reports:
    description: The folder that receives plans.md, plans.xml (JUnit) and plans.sarif.
    default: planscope-reports

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find Cargo.toml Cargo.lock crates -type f | sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "hash=$hash" >> "$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/planscope
        key: planscope-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        rustup toolchain install 1.100 --profile minimal --no-self-update
        cargo +1.100 install --locked --path "$GITHUB_ACTION_PATH/crates/planscope" --root "$RUNNER_TEMP/planscope"
    # Saved now, because a job whose check fails would save nothing at its end.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/planscope
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - shell: bash
      env:
        CONFIG: ${{ inputs.config }}
        DB: ${{ inputs.db }}
        REPORTS: ${{ inputs.reports }}
      run: |
        if [ -n "$DB" ]; then export PLANSCOPE_DB="$DB"; fi
        status=0
        "$RUNNER_TEMP/planscope/bin/planscope" check --config "$CONFIG" \
          --report github=- \
          --report "markdown=$REPORTS/plans.md" \
          --report "junit=$REPORTS/plans.xml" \
          --report "sarif=$REPORTS/plans.sarif" || status=$?
        if [ "$status" -le 1 ]; then cat "$REPORTS/plans.md" >> "$GITHUB_STEP_SUMMARY"; fi
        exit "$status"
