"""Takes the commands in a pull request's comments to the use cases, each once."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from markupsafe import Markup

from app.commands.action.memory import Memory
from app.commands.action.summary_comment import MARKER, SummaryComment
from app.commands.decide.use_case import choose
from app.commands.review.cli.pull_plans import PullPlans, PullSource
from app.commands.waive.use_case import dismiss, override, reopen, undo_override
from app.github.conversation import WrittenComment, is_in_own_words
from app.github.pulls import access_of
from app.github.shapes import Access
from app.ledger.actor import Actor, Declined
from app.ledger.decisions import OWN_ANSWER
from app.ledger.findings import FileMark
from app.plans import Document
from app.pulls import rights
from app.pulls.authors import BranchHistory, wrote_in
from app.pulls.cited_files import diagrams_at
from app.pulls.refusals import explain_refusal
from app.pulls.waivers import WaiverRight, right_to_waive
from app.rendering.render import render
from handlers.commands import (
    Command,
    DecideCommand,
    DismissCommand,
    MistypedCommand,
    OverrideCommand,
    ReopenCommand,
    ReviewCommand,
    undoes_an_override,
)
from handlers.mentions import PRODUCT_NAME
from handlers.parsing import parse

COMMIT = re.compile(r"\b[0-9a-f]{12,40}\b")  # a commit to match a shorter hash is cheap to make
LEADING_COMMIT = re.compile(r"\W*(?=[a-f]*\d)(?=\d*[a-f])([0-9a-f]{7,40})\b")  # no word and no number
Ruling = DismissCommand | ReopenCommand | DecideCommand | OverrideCommand


@dataclass(frozen=True)
class TypedCommand:
    comment: WrittenComment
    command: Command
    position: int  # among all the commands of the conversation

    @property
    def key(self) -> str:
        """Names it by all but its free text, so that rewording a reason does not make it count again."""
        return f"{self.comment.id} {self.command.model_dump_json(exclude={'text', 'problem', 'paths', 'roles'})}"

    def overrides(self, commit: str) -> bool:
        """Whether it is an override that names this commit. Such a one needs no memory of what was shown."""
        return isinstance(self.command, OverrideCommand) and any(
            map(commit.startswith, COMMIT.findall(self.command.text))
        )

    def overrides_another(self, *commits: str) -> bool:
        """Whether it is an override that starts with a hash, and of none of these commits."""
        named = LEADING_COMMIT.match(self.command.text) if isinstance(self.command, OverrideCommand) else None
        return named is not None and not any(commit.startswith(named[1]) for commit in commits)


@dataclass(frozen=True)
class RefusedCommand:
    comment: WrittenComment
    text: Markup


def typed_commands(comments: Sequence[WrittenComment]) -> list[TypedCommand]:
    """The commands that are meant for Plan Panel, oldest first. A summary's own examples are none."""
    in_order = sorted(comments, key=lambda comment: comment.created_at)
    parsed = [(comment, each) for comment in in_order if not MARKER.match(comment.body) for each in parse(comment.body)]
    ours = [(comment, command) for comment, (command, mention) in parsed if mention in (None, PRODUCT_NAME)]
    return [TypedCommand(comment, command, position) for position, (comment, command) in enumerate(ours)]


class CommandRunner:
    """Applies commands to the memory's ledger, and collects what the run must then do and say."""

    def __init__(self, source: PullSource, plans: PullPlans, memory: Memory, summary: SummaryComment | None) -> None:
        self.refusals: list[RefusedCommand] = []
        self.asked_by = ""  # who commented /panel
        self.force = False
        self._source = source
        self._memory = memory
        self._ledger = memory.ledger
        # With no memory, only the summary's age tells which requests for a review have been paid for.
        self._answered_until = summary.updated_at if summary and not memory.ledger.head else None
        self._paths = plans.paths | {each.path for each in plans.changed}
        self._history = BranchHistory(
            source.client, source.setup, source.settings.max_plan_kib, source.pull.base, plans.paths
        )
        self._changed = plans.changed
        self._diagrams: dict[str, dict[str, FileMark]] = {}  # read only once someone overrides
        self._access: dict[str, Access] = {}
        self._rights: dict[str, WaiverRight] = {}
        # Commands are heard both before and after the ledger moves to the new head.
        self._files_by_plan = {plan.path: plan.paths for plan in memory.ledger.files}
        self._files_by_plan |= {each.path: each.paths for each in plans.changed}

    def answers_to_the_last_result(self, commands: Sequence[TypedCommand]) -> list[TypedCommand]:
        """The commands to hear before the ledger moves to the new head.

        An override that names the head waits for that. So do later overrides and undoings, to keep their order.
        """
        answers = []
        one_waits = False
        for typed in commands:
            if typed.key not in self._ledger.applied:
                one_waits = one_waits or typed.overrides(self._source.pull.head)
            if not (one_waits and (isinstance(typed.command, OverrideCommand) or undoes_an_override(typed.command))):
                answers.append(typed)
        return answers

    async def hear(self, commands: Sequence[TypedCommand]) -> None:
        for typed in commands:
            if typed.key not in self._ledger.applied:
                if text := await self._take(typed):
                    self.refusals.append(RefusedCommand(typed.comment, text))
                self._ledger.applied.add(typed.key)

    async def _take(self, typed: TypedCommand) -> Markup | None:
        """Applies the command, or returns why it does not count."""
        comment = typed.comment
        command = typed.command
        access = await self._access_of(comment)
        if access is None:
            return None
        if not access.writes:
            return render("replies", "needs_write", comment.author)
        if comment.may_be_edited and not await is_in_own_words(self._source.client, comment):
            return render("action", "edited_by_another", comment.author)
        head = self._source.pull.head
        if not typed.overrides(head) and typed.overrides_another(head, self._ledger.head):
            return render("action", "another_commit", comment.author, head)
        if isinstance(command, OverrideCommand):
            self._diagrams = await diagrams_at(self._source.client, head, self._source.setup, self._changed)
        if isinstance(command, Ruling):
            return self._rule(command, await self._actor(typed, access))
        if isinstance(command, ReviewCommand) and self._is_plain(command):
            if self._answered_until is None or comment.created_at > self._answered_until:
                self.asked_by = comment.author
                self.force |= command.force
            return None
        if isinstance(command, MistypedCommand):
            return render("replies", "mistake", command.model_copy(update={"problem": self._visible(command.problem)}))
        return render("action", "needs_the_app", comment.author)

    def _is_plain(self, command: ReviewCommand) -> bool:
        return not (command.mode or command.roles) and self._paths.issuperset(command.paths)

    def _rule(self, command: Ruling, actor: Actor) -> Markup | None:
        ledger = self._ledger
        memory = self._memory
        why = self._visible(command.text)
        result: object
        match command:
            case DismissCommand():
                result = dismiss(ledger, actor, command.finding, why)
            case ReopenCommand() if undoes_an_override(command):
                result = undo_override(ledger, actor, why)
            case ReopenCommand():
                result = reopen(ledger, actor, command.finding, why)
            case DecideCommand():
                result = choose(ledger, actor, ledger.decision(command.decision), (command.option or OWN_ANSWER,), why)
            case OverrideCommand():
                shown = ledger.fingerprint if actor.supplied_the_plan else memory.fingerprint
                result = override(ledger, actor, why, shown=shown, shown_at=memory.shown_at, diagrams=self._diagrams)
        return self._explain(result, command, actor) if isinstance(result, Declined) else None

    def _explain(self, declined: Declined, command: Ruling, actor: Actor) -> Markup:
        ledger = self._ledger
        if undoes_an_override(command):
            if declined == Declined.PULL_CLOSED:
                return render("waivers", "too_late_to_undo", self._source.pull.merged)
            return Markup(explain_refusal(declined, actor.who, self._source.setup.config, "", self._rights[actor.who]))
        result_is_unknown = self._memory.shown_at is None and not actor.supplied_the_plan
        if result_is_unknown or declined == Declined.PLAN_CHANGED:
            return render("action", "too_early", actor.who)
        match declined, command:
            case Declined.NO_SUCH_DECISION, DecideCommand(decision=name):
                return render("decisions", "unknown", name, ledger.open_decisions)
            case Declined.NO_SUCH_OPTION, DecideCommand(decision=name):
                return render("decisions", "no_such_option", ledger.decision(name))
            case Declined.NOT_SET_ASIDE, ReopenCommand(finding=name):
                return render("replies", "not_set_aside", name, ledger.finding(name), ledger.has_override)
        finding = command.finding if isinstance(command, DismissCommand) else ""
        return Markup(explain_refusal(declined, actor.who, self._source.setup.config, finding, self._rights[actor.who]))

    async def _access_of(self, comment: WrittenComment) -> Access | None:
        login = comment.author
        if comment.by_bot:
            return rights.bot_access(self._source.setup.config, login)
        if login not in self._access:
            self._access[login] = await access_of(self._source.client, login)
        return self._access[login]

    async def _actor(self, typed: TypedCommand, access: Access) -> Actor:
        login = typed.comment.author
        if login not in self._rights:
            self._rights[login] = await self._right_to_waive(login, access)
        return Actor(
            who=login,
            at=typed.comment.created_at,  # an edit cannot turn an old comment into an answer to a newer finding
            may_write=access.writes,
            may_waive=self._rights[login].everywhere,
            owned_plans=frozenset(self._rights[login].plans),
            action_id=typed.key,
            received=typed.position,
            supplied_the_plan=typed.overrides(self._source.pull.head),
        )

    async def _right_to_waive(self, login: str, access: Access) -> WaiverRight:
        source = self._source
        is_author = partial(wrote_in, source.pull, self._ledger, history=self._history)
        return await right_to_waive(source.client, source.setup.config, login, access, self._files_by_plan, is_author)

    def _visible(self, text: str) -> str:
        return str(Document.of("comment", text, self._source.setup.privacy).text)
