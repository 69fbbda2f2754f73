name: stopguard
description: Runs `stopguard check` on a pull request, with annotations and a job summary
branding:
  icon: shield
  color: red

inputs:
  since:
    description: The commit to compare with
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
  fail-on:
    description: The mildest finding that fails the job, `warn` or `block`
    default: block
  message:
    description: A text to judge as an agent's final message, such as the pull request's description
    default: ""
  working-directory:
    description: The checkout to check
    default: .

runs:
  using: composite
  steps:
    # Every value goes through the environment, so that none is read as code.
    - shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_MESSAGE: ${{ inputs.message }}
        ACTION_REF: ${{ github.action_ref }}
        ACTION_RELEASES: ${{ github.server_url }}/${{ github.action_repository }}/releases
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh"
