"""The commands that people type in a pull request, and their grammar."""

import re
from collections.abc import Callable
from typing import Annotated, Literal, NamedTuple, get_args

from pydantic import Field

from handlers import intent
from handlers.arguments import (
    DASH,
    PUNCTUATION,
    ArgumentReader,
    UsageError,
    latin,
    looks_like_path,
    repository_path,
    shown,
    suggestion,
)
from handlers.mail import own_words, plain_lines
from handlers.markdown import quote_depths
from handlers.phrases import PHRASE
from handlers.stance import refuses
from handlers.values import Value

MAX_COMMANDS = 10
FREE_TEXT = ("text", "text_before", "problem")  # the fields that hold what someone typed

Mode = Literal["lite", "ultra"]
Tier = Literal["standard", "top", "people"]
Rating = Literal["useful", "wrong", "noise"]


class ReviewCommand(Value):
    name: Literal["review"] = "review"
    paths: tuple[str, ...] = ()
    mode: Mode | None = None
    roles: tuple[str, ...] = ()  # "a", "+a" or "-a"
    force: bool = False
    text: str = ""


class DraftCommand(Value):
    name: Literal["draft"] = "draft"
    text: str
    ultra: bool = False


class ChallengeCommand(Value):
    name: Literal["challenge"] = "challenge"
    path: str | None = None
    text: str = ""  # the task, with --from-task


class ConsultCommand(Value):
    name: Literal["consult"] = "consult"
    text: str


class StuckCommand(Value):
    name: Literal["stuck"] = "stuck"
    text: str = ""
    tier: Tier | None = None


class FinalizeCommand(Value):
    name: Literal["finalize"] = "finalize"
    pull: int | None = None
    path: str | None = None


class DecideCommand(Value):
    name: Literal["decide"] = "decide"
    decision: str
    option: str | None = None
    text: str = ""  # the reason, or with no option an answer of one's own


class DisputeCommand(Value):
    name: Literal["dispute"] = "dispute"
    finding: str
    text: str


class DismissCommand(Value):
    name: Literal["dismiss"] = "dismiss"
    finding: str
    text: str


class OverrideCommand(Value):
    name: Literal["override"] = "override"
    text: str


class FeedbackCommand(Value):
    name: Literal["feedback"] = "feedback"
    subject: str  # a finding's id, or a role's name in lower case
    rating: Rating
    text: str = ""


class ApplyCommand(Value):
    name: Literal["apply"] = "apply"


class StatusCommand(Value):
    name: Literal["status"] = "status"


class CancelCommand(Value):
    name: Literal["cancel"] = "cancel"


class PauseCommand(Value):
    name: Literal["pause"] = "pause"


class ResumeCommand(Value):
    name: Literal["resume"] = "resume"


class HelpCommand(Value):
    name: Literal["help"] = "help"


class MistypedCommand(Value):
    name: Literal["mistake"] = "mistake"
    problem: str  # may quote what was typed
    usage: str


Command = Annotated[
    ReviewCommand
    | DraftCommand
    | ChallengeCommand
    | ConsultCommand
    | StuckCommand
    | FinalizeCommand
    | DecideCommand
    | DisputeCommand
    | DismissCommand
    | OverrideCommand
    | FeedbackCommand
    | ApplyCommand
    | StatusCommand
    | CancelCommand
    | PauseCommand
    | ResumeCommand
    | HelpCommand
    | MistypedCommand,
    Field(discriminator="name"),
]


class ParsedCommand(NamedTuple):
    command: Command
    mention: str | None = None


_INDENT = re.compile(r"[\s\u200b\ufeff]*+")
_SLASH = re.compile(
    rf"[/／](?a:(panel{DASH}feedback|panel|plan{DASH}review|plan{DASH}panel|su{DASH}plan|challenge|consult|stuck|finali[sz]e))"
    r"(?:[.,:!?。，：！？]*+(?!\S)|[，：]|(?=[–—]|--))",
    re.I,
)
_ALIASES = {
    "panel": "review",
    "plan-review": "review",
    "plan-panel": "review",
    "panel-feedback": "feedback",
    "su-plan": "consult",
    "finalise": "finalize",
}
_REVIEW_FLAGS = ["lite", "ultra", "roles", "force", "from-task"]
_FILLER = {"", "please", "pls", "thanks", "review", "run", "again", "now", "this", "the", "plan", "пожалуйста"}
_OPEN_THE_GATE = ("override", "dismiss", "decide")
_MUST_BE_MEANT = (*_OPEN_THE_GATE, "dispute", "apply", "cancel", "pause")
# One of those up to its reason, with the punctuation in between.
_COMMAND_WORDS = re.compile(
    rf".*?(?:override|apply|cancel|pause|(?:dismiss|dispute)\W++\D++\d++"
    rf"|decide\W++\D++\d++\W++(?:(?:option|вариант)\W++)?\w++)(?:[\s\u200b`*)'”{PUNCTUATION}]|\"(?!\S)|{DASH})*+",
    re.I,
)


class _Typed(NamedTuple):
    """A command, and the writer's prose from there to the next one."""

    parsed: ParsedCommand
    words: str  # its line up to the reason
    reason: str  # the rest of its line
    below: list[str]

    @property
    def name(self) -> str:
        """The command's name, or "answer" for a decision in the writer's own words."""
        command = self.parsed.command
        return "answer" if isinstance(command, DecideCommand) and command.option is None else command.name


def parse(body: str) -> list[ParsedCommand]:
    """The first ten commands in a comment. Raises Malformed for a comment that is longer than GitHub allows."""
    own = own_words(body)
    lines = own.lines
    heads = {index: head for index, line in enumerate(lines) if (head := _head(line))}
    depths = quote_depths(lines, {index: head.start() for index, head in heads.items()})
    starts = sorted(index for index, depth in depths.items() if depth == 0)
    if not starts:
        return []
    prose = ["" if line.startswith((">", "```", "~~~")) else line for line in plain_lines(lines)]
    preamble = prose[: starts[0]]
    typed = [
        _typed(_read(heads[start], "\n".join(lines[start + 1 : end])), prose[start], prose[start + 1 : end])
        for start, end in zip(starts[:MAX_COMMANDS], [*starts[1:], len(lines)], strict=False)
    ]
    refused = any(map(refuses, preamble)) or any(map(_is_refused, typed))
    in_place = True  # whatever makes one command an example or someone else's does the same for those after it
    found: list[ParsedCommand] = []
    doubted: list[Command] = []
    for start, previous, each in zip(starts, [None, *typed], typed, strict=False):
        command = each.parsed.command
        in_place = in_place and start < own.certain and _starts_afresh(each, previous, preamble)
        buried = command.name in _OPEN_THE_GATE and not intent.opens_the_comment(preamble)
        if command.name in _MUST_BE_MEANT and (buried or not in_place or _is_talk(each, refused)):
            doubted.append(command)
        else:
            found.append(each.parsed)
    return [*found, ParsedCommand(_ask_again(doubted))] if doubted else found


def _typed(parsed: ParsedCommand, line: str, below: list[str]) -> _Typed:
    match = _COMMAND_WORDS.match(line) if parsed.command.name in _MUST_BE_MEANT else None
    words = match[0] if match else line
    return _Typed(parsed, words, line[len(words) :], below)


def _starts_afresh(typed: _Typed, previous: _Typed | None, preamble: list[str]) -> bool:
    if previous is None:
        return intent.starts_afresh(preamble)
    if not any(previous.below):
        return not previous.reason.endswith((":", "："))
    if previous.name == typed.name and intent.continues_a_list(previous.below):
        return True
    return intent.starts_afresh(previous.below)


def _is_refused(typed: _Typed) -> bool:
    """A dispute is an argument, and an answer may well be "No", so neither refuses anything."""
    return typed.name != "dispute" and intent.is_refused("" if typed.name == "answer" else typed.reason, typed.below)


def _is_talk(typed: _Typed, refused: bool) -> bool:
    if re.search("[?？]", typed.words):
        return True
    if typed.name == "dispute":  # a judge weighs its reason, whatever the form
        return False
    if refused:
        return True
    # Where no reason is needed, the lines under a finished command are about something else.
    if not typed.reason and typed.name not in ("override", "dismiss"):
        return False
    if intent.is_in_quotes(typed.reason) and not any(typed.below):
        return False
    return intent.is_no_reason(typed.words, typed.reason, typed.below, typed.name)


def _ask_again(doubted: list[Command]) -> MistypedCommand:
    """One reply for all the doubted commands of a comment, with a form that always counts."""
    names = ", ".join(dict.fromkeys(f"`{_spelled(command)}`" for command in doubted))
    problem = f"{names} did nothing, because it could be a question, a refusal or someone else's words. "
    problem += "If you mean it, send it alone in a new comment"
    usage = _spelled(doubted[0])
    if isinstance(doubted[0], OverrideCommand | DismissCommand | DisputeCommand | DecideCommand):
        return MistypedCommand(
            problem=f"{problem}, with your reason on one line in double quotes.", usage=f'{usage} "REASON"'
        )
    return MistypedCommand(problem=f"{problem}.", usage=usage)


def _spelled(command: Command) -> str:
    """The command as it is typed, up to its reason."""
    if isinstance(command, DecideCommand):
        return f"/panel decide {command.decision} {command.option or 'other'}"
    if isinstance(command, DismissCommand | DisputeCommand):
        return f"/panel {command.name} {command.finding}"
    return f"/panel {command.name}"


def _head(line: str) -> re.Match[str] | None:
    start = len(line) - len(_INDENT.sub("", line, count=1))
    return _SLASH.match(line, start) or PHRASE.match(line, start)


def _read(head: re.Match[str], below: str) -> ParsedCommand:
    words = ArgumentReader(head.string[head.end() :], below)
    if head.re is PHRASE:
        return ParsedCommand(_phrase(str(head.lastgroup), words), head["login"].lower())
    name = re.sub(DASH, "-", head[1].lower())
    name = _ALIASES.get(name, name)
    if name == "review" and (words.peek() or "").lower() in _GRAMMAR:
        name = words.take().lower()
    return ParsedCommand(HelpCommand() if words.peek_flag() in ("help", "h") else _command(name, words))


def _phrase(name: str, words: ArgumentReader) -> Command:
    """A phrase is part of a sentence, so words after it that are no path or flag are not a mistake."""
    if name != "draft" and not words.peek_flag() and not looks_like_path(words.peek() or ""):
        words = ArgumentReader("", words.below)
    return _command(name, words)


def _command(name: str, words: ArgumentReader) -> Command:
    read, usage = _GRAMMAR[name]
    try:
        return read(words)
    except UsageError as misuse:
        return MistypedCommand(problem=str(misuse), usage=usage)


def _review(words: ArgumentReader) -> Command:
    paths: list[str] = []
    roles: list[str] = []
    flags: set[str] = set()
    while (word := words.peek()) is not None:
        flag = words.take_flag() or (words.take().lower() if word.lower() in ("lite", "ultra", "force") else None)
        if flag == "from-task":
            if paths or roles or flags - {"ultra"}:
                raise UsageError("`--from-task` goes with `--ultra` only.")
            draft = _command("draft", words)
            return DraftCommand(text=draft.text, ultra=True) if flags and isinstance(draft, DraftCommand) else draft
        if flag in ("roles", "role"):
            roles += _roles(words)
        elif flag:
            flags.add(_known_flag(flag, _REVIEW_FLAGS))
        elif looks_like_path(words.take()):
            paths.append(repository_path(word))
        elif word.lower() not in _FILLER:
            return _unknown_subcommand(word)
    if flags >= {"lite", "ultra"}:
        raise UsageError("Choose `--lite` or `--ultra`, not both.")
    return ReviewCommand(
        paths=tuple(dict.fromkeys(paths)),
        mode=next((mode for mode in get_args(Mode) if mode in flags), None),
        roles=tuple(dict.fromkeys(roles)),
        force="force" in flags,
        text=words.below.strip(),
    )


def _unknown_subcommand(word: str) -> MistypedCommand:
    hint = suggestion(word, list(_GRAMMAR))
    meant = next((name for name in _GRAMMAR if f"`{name}`" in hint), "review")
    return MistypedCommand(
        problem=f"{shown(word)} is neither a command nor a file's path.{hint}", usage=_GRAMMAR[meant][1]
    )


def _known_flag(flag: str, known: list[str]) -> str:
    if flag not in known:
        raise UsageError(
            f"There is no option {shown('--' + flag)}.{suggestion('--' + flag, [f'--{k}' for k in known])}"
        )
    return flag


def _roles(words: ArgumentReader) -> list[str]:
    roles = []
    while (word := words.peek()) and not (
        word.startswith("--") or words.peek_flag() in _REVIEW_FLAGS or looks_like_path(word) or word.lower() in _FILLER
    ):
        roles += re.sub(DASH, "-", words.take().lower()).replace(",", " ").split()
    for role in roles:
        if not re.fullmatch(r"[+-]?\w[\w-]{0,63}", role):
            raise UsageError(f"{shown(role)} is not a role's name.")
    if not roles:
        raise UsageError("`--roles` needs at least one role.")
    return roles


def _draft(words: ArgumentReader) -> DraftCommand:
    ultra = words.take_from_either_end("(ultra)") is not None
    return DraftCommand(text=words.required_text("task"), ultra=ultra)


def _challenge(words: ArgumentReader) -> ChallengeCommand:
    if flag := words.take_flag():
        _known_flag(flag, ["from-task"])
        return ChallengeCommand(text=words.required_text("task"))
    return ChallengeCommand(path=_optional_path(words))


def _optional_path(words: ArgumentReader) -> str | None:
    found = _remaining(words)
    if len(found) > 1 or (found and not looks_like_path(found[0])):
        raise UsageError(f"{shown(' '.join(found))} is not the path of one plan.")
    return repository_path(found[0]) if found else None


def _remaining(words: ArgumentReader) -> list[str]:
    found = []
    while words.peek() is not None:
        found.append(words.take())
    return [word for word in found if word.lower() not in _FILLER]


def _stuck(words: ArgumentReader) -> StuckCommand:
    typed = words.take_from_either_end(r"tier[\s=:]++(\w++)[.,:]?")
    tier = next((tier for tier in get_args(Tier) if tier == typed), None)
    if tier is None and (typed or words.peek_flag() == "tier"):
        raise UsageError("`--tier` takes `standard`, `top` or `people`.")
    return StuckCommand(text=words.text(), tier=tier)


def _finalize(words: ArgumentReader) -> FinalizeCommand:
    if (words.peek() or "").lower() == "pr":
        words.take()
    if number := re.fullmatch(r"[#＃]?([1-9][0-9]{0,8})", words.peek() or ""):
        words.take()
        return FinalizeCommand(pull=int(number[1]), path=_optional_path(words))
    return FinalizeCommand(path=_optional_path(words))


def _as_id(letter: str, word: str) -> str | None:
    match = re.fullmatch(rf"#?{letter}-?([0-9]{{1,6}})", word.strip("*"), re.I)
    return f"{letter}{int(match[1])}" if match else None


def _id(letter: str, words: ArgumentReader) -> str:
    if found := _as_id(letter, words.take()):
        return found
    raise UsageError(f"The id comes first, as in `{letter}1`.")


def _finding(words: ArgumentReader) -> str:
    finding = _id("F", words)
    if _as_id("F", words.peek() or ""):
        raise UsageError("Name one finding in each command. A comment can hold several commands, one to a line.")
    return finding


def _decide(words: ArgumentReader) -> DecideCommand:
    decision = _id("D", words)
    typed = words.take()
    if typed.lower() == "other":
        return DecideCommand(decision=decision, text=words.required_text("answer"))
    if typed.lower() in ("option", "вариант"):
        typed = words.take()
    elif typed in ("a", "а", "в", "с") and re.match(r"\s++(?!because|since|потому)\w", words.rest()):
        raise UsageError("That could be an option or the start of a sentence. Write the option as a capital letter.")
    option = latin(typed).strip("*()").upper()
    if option not in ("A", "B", "C", "D"):
        raise UsageError("Give an option's letter, or `other` and your own answer.")
    return DecideCommand(decision=decision, option=option, text=words.text())


def _feedback(words: ArgumentReader) -> FeedbackCommand:
    subject, typed = words.take(), words.take().lower()
    rating = next((rating for rating in get_args(Rating) if rating == typed), None)
    if rating is None or not re.fullmatch(r"#?[\w-]{1,64}", subject):
        raise UsageError("Name a role or a finding, then `useful`, `wrong` or `noise`.")
    return FeedbackCommand(subject=_as_id("F", subject) or subject.lower(), rating=rating, text=words.text())


def _apply(words: ArgumentReader) -> ApplyCommand:
    if _remaining(words):
        raise UsageError("`apply` commits all that is proposed, and takes nothing after it.")
    return ApplyCommand()


_GRAMMAR: dict[str, tuple[Callable[[ArgumentReader], Command], str]] = {
    "review": (_review, "/panel [PATH…] [--lite|--ultra] [--roles a,b|+a,-b] [--force]"),
    "draft": (_draft, "/panel [--ultra] --from-task TEXT"),
    "challenge": (_challenge, "/challenge [PATH | --from-task TEXT]"),
    "consult": (lambda words: ConsultCommand(text=words.required_text("need to work on")), "/consult TEXT"),
    "stuck": (_stuck, "/stuck [--tier standard|top|people] [TEXT]"),
    "finalize": (_finalize, "/finalize [#PR|PATH]"),
    "decide": (_decide, "/panel decide D1 (B [REASON] | other TEXT)"),
    "dispute": (
        lambda words: DisputeCommand(finding=_finding(words), text=words.required_text("reason")),
        "/panel dispute F3 REASON",
    ),
    "dismiss": (
        lambda words: DismissCommand(finding=_finding(words), text=words.required_text("reason")),
        "/panel dismiss F3 REASON",
    ),
    "override": (lambda words: OverrideCommand(text=words.required_text("reason")), "/panel override REASON"),
    "feedback": (_feedback, "/panel-feedback ROLE|F3 useful|wrong|noise [REASON]"),
    "apply": (_apply, "/panel apply"),
    "status": (lambda _: StatusCommand(), "/panel status"),
    "cancel": (lambda _: CancelCommand(), "/panel cancel"),
    "pause": (lambda _: PauseCommand(), "/panel pause"),
    "resume": (lambda _: ResumeCommand(), "/panel resume"),
    "help": (lambda _: HelpCommand(), "/panel help"),
}
