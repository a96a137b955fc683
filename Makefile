PYTHON ?= python3
BIN := .venv/bin
LOWEST := .venv-lowest
SHIPPED := .venv/shipped
CLIENT_VERSION := 2.1.358
CODEX_VERSION := 0.177.3

.PHONY: status test quick test-lowest lint contracts client demo pictures reference benchmark

status: .venv/installed
	@$(BIN)/ccmemd status

test: .venv/installed-dev
	$(BIN)/pytest -n auto $(ARGS)

quick: .venv/installed-dev
	$(BIN)/pytest -n auto -m "not slow" $(ARGS)

# Every dependency at its declared floor. The environment is made afresh, so that PYTHON counts.
test-lowest:
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST)/bin/python -m tests.support.lowest_versions > $(LOWEST)/floors.txt
	$(LOWEST)/bin/pip install --quiet --constraint $(LOWEST)/floors.txt --editable '.[dev]'
	$(LOWEST)/bin/pytest -n auto $(ARGS)

lint: .venv/installed-dev contracts
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Checked on the tree as it ships, where cli/ and daemon/ lie inside the package.
contracts: .venv/installed-dev
	rm -rf $(SHIPPED) && mkdir -p $(SHIPPED)
	cp -R ccmemd $(SHIPPED) && cp -R cli daemon migrations systemd $(SHIPPED)/ccmemd
	cd $(SHIPPED) && $(CURDIR)/$(BIN)/lint-imports --no-cache $(CURDIR)/pyproject.toml

# The real Claude Code and Codex, for the integration tests. Needs npm.
client:
	npm install --silent --no-save --prefix .client @anthropic-ai/claude-code@$(CLIENT_VERSION) \
		@openai/codex@$(CODEX_VERSION)

demo: .venv/installed
	@$(BIN)/python -m demo

pictures: .venv/installed-dev
	$(BIN)/python -m demo.pictures

reference: .venv/installed-dev
	$(BIN)/python -m tests.support.reference > docs/reference/commands.md

benchmark: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

# Not bin/python, which a venv that failed for want of ensurepip leaves behind.
$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@ .venv/installed
