# The GitHub App's manifest. `gatehouse setup` sends it to GitHub without the `review` section.
name: Gatehouse
description: Reviews pull requests for security mistakes and answers ship, fix-first or block.
url: https://github.com/apps/gatehouse
public: false

default_permissions:
  checks: write # the check run, and its re-run events
  pull_requests: write # reviews and replies
  contents: read # the code and the settings
  metadata: read # who may waive
  issues: read # receiving /gatehouse comments
  merge_queues: read # receiving merge groups

default_events:
  - pull_request
  - pull_request_review_comment
  - issue_comment
  - check_run
  - check_suite
  - merge_group

# This deployment's defaults. An owner's and then a repository's .github/app.yml lie over them: see docs/admins.md.
review:
  packs: {} # all are on
  rules: {}
  ignore: []
  blockedPaths: []
  failOn: fix-first
