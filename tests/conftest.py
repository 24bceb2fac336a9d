import os

from hypothesis import HealthCheck, settings

# No test may reach a real provider, GitHub or Redis through the developer's own environment.
for name in list(os.environ):
    if name.startswith(("ANTHROPIC_", "OPENAI_", "GEMINI_", "GOOGLE_", "GITHUB_", "GH_", "PLAN_PANEL_", "REDIS_")):
        del os.environ[name]

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=100, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
