"""The promises that the soak holds the service to. Each function lists the breaches."""

from collections.abc import Collection, Sequence

from app.publish.finalize_check import NAME as FINALIZE_CHECK
from app.sandbox.github import GitHub, SandboxComment, SandboxPull, SandboxRepo
from app.sandbox.github.records import SandboxCheckRun
from app.store.store import Store
from soak import texts
from soak.stories import ENDINGS, Story
from tests.support.fixing import NOTE
from tests.support.processes import markers


def _name(story: Story) -> str:
    place = f"{story.repo.full_name}#{story.pull.number}" if story.pull else "never opened"
    return f"{place} (proposal {story.number}, {story.kind})"


def _pulls(story: Story) -> list[SandboxPull]:
    return [pull for pull in (story.pull, story.release) if pull]


def _posts(pull: SandboxPull | None) -> list[SandboxComment]:
    return [each for each in pull.comments_by_id.values() if each.author == GitHub.bot] if pull else []


def _count(pull: SandboxPull | None, key: str) -> int:
    return sum(each.body.startswith(f"<!-- plan-panel:{key}") for each in _posts(pull))


def _written_fixes(pull: SandboxPull | None) -> int:
    """The result of `/panel fix` is a comment, or heads the review that holds its suggestions."""
    bodies = [each.body for each in _posts(pull)] + [each.body for each in (pull.reviews if pull else ())]
    return sum(NOTE in body for body in bodies)


def lost_requests(stories: Sequence[Story]) -> list[str]:
    """Each command and tick has one reply, and each pull request the check that its last text deserves."""
    breaches = []
    for story in stories:
        done = story.done
        found_and_due = {
            "waiting for": (story.waiting_for, ""),
            "check": (story.conclusion, ENDINGS[story.kind]),
            "replies": (_count(story.pull, "re."), done["commands"] + done["ticks"] + done["applies"]),
            "written fixes": (_written_fixes(story.pull), done["fixes"]),
            "finalize check": (story.release_conclusion, "success" if story.is_released else None),
            "finalize verdicts": (_count(story.release, "finalize."), done["releases"]),
        }
        wrong = {what: pair for what, pair in found_and_due.items() if pair[0] != pair[1]}
        breaches += [f"{_name(story)}: {what} {found!r}, not {due!r}" for what, (found, due) in wrong.items()]
    return breaches


def not_answered_once(stories: Sequence[Story]) -> list[str]:
    """Each question and objection has one answer, where it was made. What people say to each other has none."""
    breaches = []
    for story in stories:
        # The summary repeats why a finding was withdrawn.
        posts = [each for each in _posts(story.pull) if not each.body.startswith("<!-- plan-panel:summary")]
        was_told_too_late = _count(story.pull, "talk.closed")  # said once, for whatever arrives after the merge
        for remark, thread in story.remarks.items():
            places = [each.in_reply_to for each in posts if texts.answer_to(remark) in each.body]
            due = [] if remark.startswith("aside") else [thread]
            if places != due and (places or not was_told_too_late):
                breaches.append(f"{_name(story)}: {remark} in thread {thread} was answered in {places}")
    return breaches


def duplicate_comments(stories: Sequence[Story]) -> list[str]:
    posted = [(story, markers(pull)) for story in stories for pull in _pulls(story)]
    return [f"{_name(story)}: {key}" for story, keys in posted for key, times in keys.items() if times > 1]


def duplicate_commits(stories: Sequence[Story]) -> list[str]:
    """A branch moves once for each push, committed suggestion and `/panel apply`."""
    breaches = []
    for story in stories:
        moves = sum(len(pull.former_heads) for pull in _pulls(story))
        if moves > story.done["pushes"] + story.done["suggestions"] + story.done["applies"]:
            breaches.append(_name(story))
    return breaches


def checks_in_progress(repos: Sequence[SandboxRepo]) -> list[str]:
    runs = [(repo, run) for repo in repos for run in repo.check_runs.values()]
    return [f"{repo.full_name}@{run.head_sha}: {run.name}" for repo, run in runs if not run.conclusion]


async def work_left_over(stories: Sequence[Story], store: Store) -> list[str]:
    """No ledger lists a run or an unsent post. An answer or a fix has no check that would show it."""
    breaches = []
    for story in stories:
        for pull in _pulls(story):
            if ledger := await store.ledgers.find(story.repo.id, str(pull.number)):
                left = [*(run.kind for run in ledger.runs), *ledger.outbox]
                breaches += [f"{_name(story)}: {each}" for each in left]
    return breaches


def green_too_soon(stories: Sequence[Story], run: SandboxCheckRun, read: Collection[object]) -> list[str]:
    """To be asked at the moment when `run` turns green. `read` has the plans and builds that models have ruled on."""
    return [f"{_name(story)}: {run.name} at {run.head_sha}" for story in stories if _is_unearned(story, run, read)]


def _is_unearned(story: Story, run: SandboxCheckRun, read: Collection[object]) -> bool:
    is_release = run.name == FINALIZE_CHECK
    pull = story.release if is_release else story.pull
    if not (pull and story.plan_paths and run.head_sha in (pull.head_sha, *pull.former_heads)):
        return False
    paths = texts.code_files(story.number, 0) if is_release else story.plan_paths
    text = "\n".join(story.repo.objects.read(run.head_sha, path) for path in paths)
    if is_release:
        return texts.BUILD.findall(text)[0] not in read
    plan = texts.PlanText.of(text)
    return plan not in read or (plan.flawed and not story.is_waived)
