"""What the use cases share to question roles: the panel, the repository as models see it, and checked quotes."""
