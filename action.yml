name: forewarn
description: Fail when a file was changed without knowledge of a reversed decision
branding:
  icon: flag
  color: orange

inputs:
  base:
    description: >-
      Judge only what has changed or been reversed since this commit. The default is a pull
      request's base branch, or the default branch; on the default branch, every file is judged.
    required: false
  all:
    description: Set to true to judge every file.
    default: "false"
  sarif:
    description: Also write the flags to this file, as SARIF.
    required: false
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
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        MERGE_QUEUE_BASE: ${{ github.event.merge_group.base_ref }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action-check.sh"
