name: Plan Panel
description: Reviews a pull request's plans and RFCs, with annotations and a job summary. It fails where the App's check would block.
inputs:
  pull-request:
    description: The pull request's URL.
    default: ${{ github.event.pull_request.html_url }}
  github-token:
    description: A token that can read the repository and its pull requests. If it can write to them, a summary comment is kept.
    default: ${{ github.token }}
  mode:
    description: lite, standard or ultra. By default, what the repository's config says.
    default: ""
  now:
    description: >-
      true to review whatever config `trigger` and the plan limit say, as `/panel` does.
      By default that goes for a person's re-run and a run started by hand, which both take write access.
    default: ${{ (github.run_attempt != '1' && github.triggering_actor != 'github-actions[bot]') || github.event_name == 'workflow_dispatch' }}
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install Plan Panel
      shell: bash
      env:
        PYTHONPATH: ""
        PYTHON: ${{ steps.python.outputs.python-path }}
      working-directory: ${{ runner.temp }}
      run: |
        "$PYTHON" -m venv plan-panel
        case "$PLAN_PANEL_CLOUDS $PLAN_PANEL_MODEL_SMALL $PLAN_PANEL_MODEL_STANDARD $PLAN_PANEL_MODEL_TOP" in
          *[Bb]edrock*) extras="[bedrock]" ;;
          *) extras="" ;;
        esac
        plan-panel/bin/pip install --quiet --constraint "$GITHUB_ACTION_PATH/requirements.lock" "$GITHUB_ACTION_PATH$extras"
    # Outside the checkout, and emptied, so that the pull request cannot supply a memory of its own.
    - name: Clear the memory's folder
      shell: bash
      working-directory: ${{ runner.temp }}
      run: rm -rf plan-panel-memory
    # An entry cannot be changed, so each run saves one under a new key, and the next run takes the newest.
    - name: Restore the memory
      if: github.event_name != 'merge_group'
      continue-on-error: true
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/plan-panel-memory
        key: plan-panel-${{ inputs.pull-request }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: plan-panel-${{ inputs.pull-request }}-
    - id: review
      name: Review the plans
      shell: bash
      env:
        PYTHONPATH: ""
        GITHUB_TOKEN: ${{ inputs.github-token }}
        PULL_REQUEST: ${{ inputs.pull-request }}
        MODE: ${{ inputs.mode }}
        NOW: ${{ inputs.now == 'true' && 'yes' || '' }}
      working-directory: ${{ runner.temp }}
      run: >-
        plan-panel/bin/plan-panel action --memory plan-panel-memory
        ${MODE:+"--mode=$MODE"} ${NOW:+--now} -- "$PULL_REQUEST"
    # A failed or cancelled job has also paid for its answers.
    - name: Save the memory
      if: always() && steps.review.outputs.remembered == 'true'
      continue-on-error: true
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/plan-panel-memory
        key: plan-panel-${{ inputs.pull-request }}-${{ github.run_id }}-${{ github.run_attempt }}
