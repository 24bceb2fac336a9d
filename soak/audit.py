"""The promises that the soak holds the service to. Each function lists the breaches."""

from collections import Counter
from collections.abc import Sequence

from app.sandbox.github import SandboxRepo
from soak.stories import ENDINGS, Story
from tests.support.processes import markers


def _name(story: Story) -> str:
    return f"{story.pull.repo.full_name}#{story.pull.number} ({story.kind})" if story.pull else "never opened"


def lost_requests(stories: Sequence[Story]) -> list[str]:
    """Each command and tick has one reply, and each pull request the check that its last text deserves."""
    breaches = []
    for story in stories:
        replies = sum(key.startswith("re.") for key in markers(story.pull)) if story.pull else 0
        if (replies, story.conclusion) != (story.commands + story.ticks, ENDINGS[story.kind]):
            breaches.append(f"{_name(story)}: {story.conclusion}, {replies} of {story.commands + story.ticks} replies")
    return breaches


def duplicate_comments(stories: Sequence[Story]) -> list[str]:
    posted = [(story, markers(story.pull) if story.pull else Counter()) for story in stories]
    return [f"{_name(story)}: {key}" for story, keys in posted for key, times in keys.items() if times > 1]


def checks_in_progress(repos: Sequence[SandboxRepo]) -> list[str]:
    return [
        f"{repo.full_name}@{run.head_sha}" for repo in repos for run in repo.check_runs.values() if not run.conclusion
    ]


def green_too_soon(stories: Sequence[Story], commit: str, reviewed: set[str]) -> list[str]:
    """To be asked at the moment when the commit's check turns green."""
    return [
        f"{_name(story)}: {text.revision}"
        for story in stories
        if (text := story.texts.get(commit)) and (text.revision not in reviewed or (text.flawed and not story.ticks))
    ]
