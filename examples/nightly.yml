# Copy to .github/workflows/. docs/production.md explains each step.
name: Learn from the logs

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: write
  pull-requests: write

# Two clones that both learn cannot be merged.
concurrency: wikiskill

jobs:
  learn:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    env:
      BRANCH: wikiskill/nightly
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install your agent and wikiskill
        run: pip install -r requirements.txt

      - name: Go on from last night's pull request, if it is still open
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git config user.name wikiskill
          git config user.email wikiskill@localhost
          if [ "$(gh pr list --head "$BRANCH" --json number --jq length)" = 0 ]; then
            git switch --force-create "$BRANCH"
          else
            git switch "$BRANCH"
            git merge --no-edit "origin/$GITHUB_REF_NAME"
          fi

      - name: Fetch the logs, with a script of your own
        run: ./export-logs "$RUNNER_TEMP/logs"

      - name: Stop if the skill was edited here and not in the workspace
        run: if [ -d workspace/skills ]; then wikiskill export --to skills --protect-edits; fi

      - name: Learn
        id: learn
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        run: |
          if [ -n "$(find "$RUNNER_TEMP/logs" -type f -size +0)" ]; then
            wikiskill import "$RUNNER_TEMP/logs"
            wikiskill draft --from-transcripts "$RUNNER_TEMP/logs" --to tasks.csv
          fi
          # Exit code 3 means that the cap was reached. What was learned is saved.
          wikiskill evolve --more 2 --max-run-calls 2000 --no-review || [ $? = 3 ]

      - name: Open or update the pull request, even if learning failed halfway
        if: ${{ !cancelled() && steps.learn.outcome != 'skipped' }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          if [ -d workspace/skills ]; then wikiskill export --to skills; fi
          wikiskill report --to "$RUNNER_TEMP/evidence.md"
          git add tasks.csv tasks.csv.drafted
          if [ -d skills ]; then git add skills; fi
          git diff --cached --quiet || git commit --message "Update the tasks and the skills"
          git push --force-with-lease origin "$BRANCH"
          if [ "$(gh pr list --head "$BRANCH" --json number --jq length)" = 0 ]; then
            gh pr create --head "$BRANCH" --title "Update the skills" \
              --body-file "$RUNNER_TEMP/evidence.md"
          else
            gh pr edit "$BRANCH" --body-file "$RUNNER_TEMP/evidence.md"
          fi
