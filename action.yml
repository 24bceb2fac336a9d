name: Plan Panel
description: Reviews a pull request's plans and RFCs, with annotations and a job summary. It fails where the App's check would block.
inputs:
  pull-request:
    description: The pull request's URL.
    default: ${{ github.event.pull_request.html_url }}
  github-token:
    description: A token that can read the repository and its pull requests.
    default: ${{ github.token }}
  mode:
    description: lite or ultra. By default, what the repository's config says.
    default: ""
  now:
    description: >-
      true to review whatever config `trigger` and the plan limit say, as `/panel` does.
      By default that goes for a re-run and a run started by hand, which both take write access.
    default: ${{ github.run_attempt != '1' || github.event_name == 'workflow_dispatch' }}
runs:
  using: composite
  steps:
    # A pull request joins the merge queue only after this job has passed on it, so there it is not paid for again.
    - id: python
      if: github.event_name != 'merge_group' || inputs.pull-request != ''
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install Plan Panel
      if: steps.python.outcome == 'success'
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
    - name: Review the plans
      if: steps.python.outcome == 'success'
      shell: bash
      env:
        PYTHONPATH: ""
        GITHUB_TOKEN: ${{ inputs.github-token }}
        PULL_REQUEST: ${{ inputs.pull-request }}
        MODE: ${{ inputs.mode }}
        NOW: ${{ inputs.now == 'true' && 'yes' || '' }}
      # Outside the checkout, so that the pull request cannot supply a run folder of its own.
      working-directory: ${{ runner.temp }}
      run: plan-panel/bin/plan-panel review --github ${MODE:+"--$MODE"} ${NOW:+--now} -- "$PULL_REQUEST"
