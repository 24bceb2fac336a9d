"""Local stand-ins for GitHub and the model providers, for the demo, tests and benchmarks."""
