# A review of each pull request by magpie-tui.
name: Magpie review

# Not pull_request_target, which gives the secrets to a job that anyone can start.
on: pull_request

permissions: {}

concurrency:
  group: magpie-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  review:
    if: github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]'
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: read
      pull-requests: write
      statuses: write
    steps:
      # The base, so that no file of the pull request is on disk. The review reads it as git objects.
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          fetch-depth: 0
          persist-credentials: false

      - name: Get magpie-tui
        env:
          MAGPIE_SOURCE: ${{ vars.MAGPIE_SOURCE }}
        run: |
          source=${MAGPIE_SOURCE:-@SOURCE@}
          : "${source:?Set the variable MAGPIE_SOURCE to the git address of magpie-tui, as URL#COMMIT.}"
          case $source in *#*) revision=${source#*#} ;; *) revision=HEAD ;; esac
          git init --quiet .magpie-tui
          git -C .magpie-tui fetch --quiet --depth 1 -- "${source%%#*}" "$revision"
          git -C .magpie-tui checkout --quiet --detach FETCH_HEAD

      - name: Review
        uses: ./.magpie-tui
        env:
          @KEY@: ${{ secrets.@KEY@ }}
        with:
          model: |
            @MODEL@
          base-url: "@BASE_URL@"
          # With never, findings are only comments. P1 fails the job on a P0 or P1.
          fail-on: @FAIL_ON@

  not-reviewed:
    if: github.event.pull_request.head.repo.full_name != github.repository || github.actor == 'dependabot[bot]'
    runs-on: ubuntu-latest
    # A pass would make the pull request look reviewed. This marks it, and fails nothing else.
    continue-on-error: true
    steps:
      - run: |
          echo "::warning::Not reviewed, since a job for a fork or for Dependabot gets no keys. A maintainer can run 'magpie-tui review NUMBER'."
          exit 1
