"""What the fork server loads once, so that no process that it starts has to."""

import gc
import importlib

from app.rendering import render

MODULES = (
    "app.cli.main",
    "app.cli.serve",
    "app.cli.demo",
    "app.web.app",
    "app.worker.main",
    "app.llm.providers.anthropic",
    "genai_prices",
    "pytest",  # multiprocessing imports the main script in each process, and that is pytest's
)

gc.disable()
for name in MODULES:
    importlib.import_module(name)
render.preload()
gc.freeze()
gc.enable()
