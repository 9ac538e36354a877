name: Gatehouse
description: Reviews a pull request for security mistakes and answers ship, fix-first or block.
branding: { icon: shield, color: gray-dark }

inputs:
  token:
    description: Reads the pull request, its code and its waivers. With write access to pull requests it also posts comments.
    default: ${{ github.token }}
  pull-request:
    description: The number of the pull request.
    default: ${{ github.event.pull_request.number }}
  comment:
    description: Whether to post findings as review comments. With a read-only token they are annotations only.
    default: "true"

runs:
  using: composite
  steps:
    - uses: actions/setup-node@v4
      with: { node-version: 24 }
    - name: Install Gatehouse
      shell: bash
      working-directory: ${{ github.action_path }}
      run: npm ci --no-audit --no-fund --loglevel=error
    # Inputs go through the environment, so that none of them becomes part of the script.
    - name: Review
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ inputs.pull-request }}
        GATEHOUSE_HEAD: ${{ github.event.pull_request.head.sha }}
        COMMENT: ${{ inputs.comment }}
      run: |
        flags=(--pr "$GITHUB_REPOSITORY#$PULL_REQUEST" --format github --check --summary "$GITHUB_STEP_SUMMARY")
        if [ "$COMMENT" = true ]; then flags+=(--post); fi
        node "$GITHUB_ACTION_PATH/dist/gatehouse.js" review "${flags[@]}"
