# Each target first installs what it needs. Options go in ARGS: make demo ARGS=--once
BIN := .venv/bin
export PATH := $(PATH):$(CURDIR)/.tools/bin

.PHONY: help demo test test-browser lint bench soak lock screenshot venv redis chromium
.NOTPARALLEL:

help:
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-13s %s\n", $$1, $$2 }' Makefile

demo: venv redis ## Review a sample RFC on a local pull request
	@$(BIN)/plan-panel demo $(ARGS)

test: venv redis ## Run the tests
	$(BIN)/pytest -n auto --maxprocesses 8 --dist worksteal $(ARGS)

test-browser: venv redis chromium ## Run the tests that drive Chromium
	$(BIN)/pytest -m browser tests/browser $(ARGS)

lint: venv ## Check style, types and the layers
	$(BIN)/ruff check . $(ARGS)
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: venv redis ## Measure speed and cost
	$(BIN)/python -m bench $(ARGS)

soak: venv redis ## Run the service under load and faults
	$(BIN)/python -m soak $(ARGS)

lock: ## Resolve the two lock files again (ARGS=--upgrade for newer versions)
	@scripts/lock $(ARGS)

screenshot: venv redis chromium ## Retake docs/images/demo.png
	$(BIN)/python -m scripts.screenshot docs/images/demo.png

venv:
	@scripts/ensure-venv

redis:
	@command -v valkey-server >/dev/null || scripts/ensure-program redis-server

chromium:
	@scripts/ensure-program chromium
