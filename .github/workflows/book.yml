name: Book

on:
  push:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: book-${{ github.ref }}

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read
      pages: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Let the grader's sandbox make user namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Find the site's address, for the links in downloaded notebooks
        id: pages
        if: github.ref_name == github.event.repository.default_branch
        uses: actions/configure-pages@v6
        continue-on-error: true # without Pages the book is still tested
      - name: Test the library and the book
        env:
          # With no address, a downloaded notebook installs the wheel built from this commit.
          BOOK_REPO_URL: ""
        run: .ci/run
      - name: Write the addresses in, and put the PDF beside the site
        env:
          BOOK_SITE_URL: ${{ steps.pages.outputs.base_url }}
          # A fork's buttons lead to the fork.
          BOOK_REPO_URL: ${{ github.server_url }}/${{ github.repository }}
          BOOK_REPO_BRANCH: ${{ github.event.repository.default_branch }}
        run: make html pdf && cp _build/latex/prediction-error.pdf _build/html/
      - uses: actions/upload-artifact@v7
        with:
          name: notebooks
          path: _build/html/notebooks/*.ipynb
          retention-days: 1
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  deploy:
    if: github.event_name != 'pull_request' && github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
    needs: test
    runs-on: ubuntu-24.04
    permissions:
      actions: read
      id-token: write
      pages: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5

  # Colab opens a notebook only from GitHub, so the generated ones get a branch of their own.
  notebooks:
    needs: deploy
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: notebooks
      - name: Replace the branch book-notebooks
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git init --quiet && git add --all
          git -c user.name=github-actions -c user.email=github-actions@github.com \
            commit --quiet --message "Notebooks of $GITHUB_SHA"
          gh auth setup-git
          git push --force "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" HEAD:refs/heads/book-notebooks
