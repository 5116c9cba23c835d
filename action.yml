name: forewarn
description: Show the decisions that govern a pull request, and fail it if it missed a reversal
branding:
  icon: flag
  color: orange

inputs:
  base:
    description: >-
      Judge only what has changed or been reversed since this commit. The default is a pull
      request's base branch, or the default branch; on the default branch, the commit before the push.
    required: false
  all:
    description: Set to true to judge every file.
    default: "false"
  sarif:
    description: Also write the flags to this file, as SARIF.
    required: false
  comment:
    description: Set to false to write no comment and no commit status.
    default: "true"
  token:
    description: The token that writes the comment and the commit status.
    default: ${{ github.token }}
  working-directory:
    description: The checkout to judge. It needs its history, which fetch-depth 0 gives.
    default: "."

runs:
  using: composite
  steps:
    - name: Install forewarn
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action-install.sh"
    - name: Look for flagged files
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_BASE: ${{ inputs.base }}
        INPUT_ALL: ${{ inputs.all }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_TOKEN: ${{ inputs.token }}
        PUSH_BEFORE: ${{ github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        MERGE_QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action-check.sh"
