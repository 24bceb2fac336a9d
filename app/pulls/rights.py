"""What a bot may do on a pull request."""

from app.config import RepoConfig
from app.github.shapes import Access


def bot_access(config: RepoConfig, login: str) -> Access | None:
    """A bot that config `bots` lists counts as a writer. Any other is not heard."""
    return Access(permission="write", role_name="write") if config.allows_bot(login) else None
