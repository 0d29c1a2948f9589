# Copy this to .github/workflows/. When a maintainer labels an issue "muster", your deployment works on it and opens
# a pull request. It needs the variable MUSTER_URL, the secret MUSTER_API_KEY (an operator's key), and an integration
# named github in that key's project. See docs/github.md.
name: Muster

on:
  issues:
    types: [labeled]

# Muster reads the repository and opens the pull request with the integration's own token.
permissions: {}

jobs:
  resolve:
    if: github.event.label.name == 'muster'
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      # Only the issue's number passes through here. Muster fetches its text, so none of that reaches a shell.
      - name: Start a task
        env:
          MUSTER_URL: ${{ vars.MUSTER_URL }}
          MUSTER_API_KEY: ${{ secrets.MUSTER_API_KEY }}
          ISSUE: ${{ github.event.issue.number }}
        # The key is the same when the job is run again, so that starts no second task.
        run: |
          curl --silent --show-error --fail-with-body --retry 3 "$MUSTER_URL/tasks" \
            --header "Authorization: Bearer $MUSTER_API_KEY" \
            --header "Idempotency-Key: github-$GITHUB_RUN_ID" \
            --header "Content-Type: application/json" \
            --output answer.json \
            --data @- <<JSON || { cat answer.json; exit 1; }
          {
            "read": { "from": "github", "options": { "repository": "$GITHUB_REPOSITORY", "issue": $ISSUE } },
            "checks": [{ "name": "tests", "command": ["npm", "test"] }],
            "budget": { "max_tokens": 2000000 },
            "publish": [{ "to": "github", "options": { "closes": true } }]
          }
          JSON
          # The rest of the answer quotes the issue, and a runner obeys some lines that it finds in its log.
          echo "Started $(grep -o 'task_[0-9a-f]\{8,\}' answer.json | head -n 1)"
