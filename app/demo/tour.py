"""What a visitor is invited to try on the sample: the steps of the story, and replies to send with one click."""

from dataclasses import dataclass

from app.demo.recordings import recordings, words_of
from app.demo.scene import VISITOR, Scene
from app.sandbox.github import SandboxComment

QUESTION = "Why is this a blocker?"
BETWEEN_PEOPLE = "@author can you take this one?"


@dataclass(frozen=True)
class TourStep:
    text: str
    place: str  # the id of the element where it is done
    done: bool


def steps(scene: Scene) -> list[TourStep]:
    """Empty unless the recorded review is on the page, since a live one finds what it finds."""
    threads = scene.threads
    if not (scene.recorded and {"F1", "F2", "D1"} <= threads.keys()):
        return []
    replied = any(comment.author == VISITOR for comment in scene.pull.review_comments)
    decided = "- [x] " in threads["D1"].body
    return [
        TourStep("Ask a question", f"reply-{threads['F1'].id}", replied),
        TourStep(
            "Commit a suggestion", f"suggestion-{threads['F2'].id}", scene.sample_text in ("sum fixed", "both fixed")
        ),
        TourStep("Tick an option", f"discussion_r{threads['D1'].id}", decided),
        TourStep("Push the fix", "push", scene.sample_text in ("hold fixed", "both fixed")),
    ]


def offered_replies(scene: Scene, thread: list[SandboxComment]) -> list[str]:
    """The replies that have a recorded answer in this thread and have not been sent, and one that needs none."""
    root = thread[0]
    subject = next((name for name, comment in scene.threads.items() if comment is root), "")
    if not scene.recorded or root.resolved or _is_dismissed(thread) or scene.pull.state != "open":
        return []
    fitting = [each for each in recordings() if each.about == [subject] and scene.sample_text in each.texts]
    offers = [each.said for each in fitting if each.role == "listener"]
    if offers:
        offers.append(BETWEEN_PEOPLE)
    sent = [words_of(comment.body) for comment in thread[1:]]
    return [offer for offer in offers if words_of(offer) not in sent]


def _is_dismissed(thread: list[SandboxComment]) -> bool:
    updates = [each.body for each in thread if "Dismissed by" in each.body or "is open again" in each.body]
    return bool(updates) and "Dismissed by" in updates[-1]
