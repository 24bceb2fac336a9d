"""The grammar of each command: one line in, a command or the mistake in it out."""

import re
from collections.abc import Callable
from typing import get_args

from handlers.arguments import (
    DASH,
    ArgumentReader,
    UsageError,
    as_code,
    did_you_mean,
    latin,
    looks_like_path,
    repository_path,
)
from handlers.commands import (
    ApplyCommand,
    CancelCommand,
    ChallengeCommand,
    Command,
    ConsultCommand,
    DecideCommand,
    DismissCommand,
    DisputeCommand,
    DraftCommand,
    FeedbackCommand,
    FinalizeCommand,
    FixCommand,
    HelpCommand,
    MistypedCommand,
    Mode,
    OverrideCommand,
    ParsedCommand,
    PauseCommand,
    Rating,
    ReopenCommand,
    ResumeCommand,
    ReviewCommand,
    StatusCommand,
    StuckCommand,
    StuckTier,
)
from handlers.heads import Head

_REVIEW_FLAGS = ["lite", "ultra", "roles", "force", "from-task"]
_FLAGS_WITHOUT_DASHES = ("lite", "ultra", "force")
_FILLER = {"", "please", "pls", "thanks", "review", "run", "again", "now", "this", "the", "plan", "пожалуйста"}
_MOST_TO_FIX = 50
_ALL_FINDINGS = {"all", "both", "everything", "все", "всё"}
_AROUND_IDS = _FILLER | _ALL_FINDINGS | {"and", "&", "+", "и", "it", "that", "them", "finding", "findings", "for", "me"}
_PICKS_FINDINGS = re.compile(r"\b[FD]-?[0-9]++\b|^\W*+(?:(?:[0-9]++|only|just|the|blockers?|warnings?)\W*+)++$", re.I)
_ABOUT_THE_FIX = re.compile(
    r"\s*+(?:(?:did|does|is|was|has|can|wo)(?:n['’]?t| not| nothing)\b|(?:is|was|seems|failed|worked|broke)\b)"
)
_UNDOING = {"undismiss", "un-dismiss", "undo", "restore", "unresolve"}  # nearer in spelling to their opposites
_NOUN_BEFORE_ID = re.compile(r"\s*+(?:finding|decision)\W++[FD]-?\d", re.I)
_NAMES_OTHERS = re.compile(
    r"\W*+(?:(?:for |on |re )?[FDФД]\W?\d|(?<=#)\d|(?:all|both)\W*+(?:$|findings|blockers|of))", re.I
)
_LEFTOVER_CHOICE = re.compile(r"[\s,;]*+(?:and )?D-?\d++(?:\W*+$| [A-D]\b)", re.I)
_ONLY_POINTS = re.compile(r"(?:(?:this|that|it|one|finding|please)\b\W*+)++", re.I)
_QUOTED_REASON = re.compile(r'"[^"]*+"|“[^“”]*+”|«[^«»]*+»|`[^`]*+`')
# What stands between two choices: punctuation or "and", or only a space after the first one's letter.
_NEXT_CHOICE = re.compile(
    r"(?:[,;.&+，；、](?: ?(?:and|и)\b)?| (?:and|и|&) |(?<=\d [A-Da-d]) ) *+"
    r"(?=(?:(?:/panel )?decide )?#?[Dd]-?[0-9]{1,6}:? (?:option )?(?:[A-ZАВС]\b(?!['’-])|[a-d](?![\w'’-]| \w)|other\b))"
    r"(?:(?:/panel )?decide )?"
)


def read_command(head: Head, below: str, *, in_thread: bool = False) -> ParsedCommand:
    """Reads the command that `find_head` found. `below` is the text from the next line to the next command."""
    words = ArgumentReader(head.rest, below, in_thread=in_thread)
    if head.in_a_sentence:
        return ParsedCommand(_phrase(head.name, words), head.mention)
    name = _full_name(head, words)
    if head.mistyped:
        problem = f"There is no command {as_code(head.mistyped)}."
        return ParsedCommand(MistypedCommand(problem=problem, usage=_usage_for(name, words)), head.mention)
    if words.peek_flag() in ("help", "h"):
        return ParsedCommand(HelpCommand(), head.mention)
    return ParsedCommand(_command(name, words), head.mention)


def split_choices(head: Head) -> list[Head]:
    """One head for each choice in `decide D1 B, D2 A`. Any other command stays whole."""
    words = ArgumentReader(head.rest, "")
    if head.mistyped or _full_name(head, words) != "decide":
        return [head]
    rest = words.rest()
    # A quoted reason is blanked, so that an id in it starts nothing.
    breaks = list(_NEXT_CHOICE.finditer(_QUOTED_REASON.sub(lambda quoted: "_" * len(quoted[0]), rest)))
    starts = [0, *(each.end() for each in breaks)]
    ends = [*(each.start() for each in breaks), len(rest)]
    choices = [rest[start:end] for start, end in zip(starts, ends, strict=True)]
    ids = [_as_id("D", ArgumentReader(choice, "").take()) for choice in choices]
    if len(set(ids)) < len(ids):
        return [head]
    return [head._replace(name="decide", rest=choice) for choice in choices]


def usage_of(name: str, subject: str = "") -> str:
    """How a command is typed, with the id of a finding or a decision in place of the example."""
    usage = _GRAMMAR[name][1]
    if not subject:
        return usage
    return re.sub(rf"\[{subject[0]}[0-9]…\]|\b{subject[0]}[0-9]\b", subject, usage)


def usage_in_thread(usage: str, subject: str) -> str:
    """A usage that shows the example's id, with the thread's own instead. Any other stays as it is."""
    return next((usage_of(name, subject) for name in _GRAMMAR if usage == usage_of(name)), usage)


def _usage_for(name: str, words: ArgumentReader) -> str:
    """The usage with the id that comes next, so that copying it cannot close another finding."""
    typed = "" if name == "fix" else words.peek() or ""  # it takes a list, which one id would hide
    return usage_of(name, _as_id("F", typed) or _as_id("D", typed) or "")


def _full_name(head: Head, words: ArgumentReader) -> str:
    """The command's name, which after `/panel` is the next word if that is one."""
    is_named = head.name == "review" and (words.peek() or "").lower() in _GRAMMAR
    return words.take().lower() if is_named else head.name


def _phrase(name: str, words: ArgumentReader) -> Command:
    """Reads a command given as a phrase. It is part of a sentence, so other words after it are ignored."""
    if name != "draft" and not words.peek_flag() and not looks_like_path(words.peek() or ""):
        words = ArgumentReader("", words.below, in_thread=words.in_thread)
    return _command(name, words)


def _command(name: str, words: ArgumentReader) -> Command:
    read, _ = _GRAMMAR[name]
    usage = _usage_for(name, words)
    try:
        return read(words)
    except UsageError as error:
        return MistypedCommand(problem=str(error), usage=usage)


def _review(words: ArgumentReader) -> Command:
    paths: list[str] = []
    roles: list[str] = []
    flags: set[str] = set()
    while (word := words.peek()) is not None:
        flag = words.take_flag()
        if not flag and word.lower() in _FLAGS_WITHOUT_DASHES:
            flag = words.take().lower()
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
            return _unknown_subcommand(word, words)
    if flags >= {"lite", "ultra"}:
        raise UsageError("Choose `--lite` or `--ultra`, not both.")
    return ReviewCommand(
        paths=tuple(dict.fromkeys(paths)),
        mode=next((mode for mode in get_args(Mode) if mode in flags), None),
        roles=tuple(dict.fromkeys(roles)),
        force="force" in flags,
        text=words.below.strip(),
    )


def _unknown_subcommand(word: str, words: ArgumentReader) -> MistypedCommand:
    hint = did_you_mean("reopen" if word.lower() in _UNDOING else word, list(_GRAMMAR))
    meant = next((name for name in _GRAMMAR if f"`{name}`" in hint), "review")
    hint = hint or " `/panel help` lists the commands, and says how to ask a question."
    return MistypedCommand(
        problem=f"{as_code(word)} is neither a command nor a file's path.{hint}", usage=_usage_for(meant, words)
    )


def _known_flag(flag: str, known: list[str]) -> str:
    if flag not in known:
        raise UsageError(
            f"There is no option {as_code('--' + flag)}.{did_you_mean('--' + flag, [f'--{k}' for k in known])}"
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
            raise UsageError(f"{as_code(role)} is not a role's name.")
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
        raise UsageError(f"{as_code(' '.join(found))} is not the path of one plan.")
    return repository_path(found[0]) if found else None


def _remaining(words: ArgumentReader) -> list[str]:
    found = []
    while words.peek() is not None:
        found.append(words.take())
    return [word for word in found if word.lower() not in _FILLER]


def _stuck(words: ArgumentReader) -> StuckCommand:
    typed = words.take_from_either_end(r"tier[\s=:]++(\w++)[.,:]?")
    tier = next((tier for tier in get_args(StuckTier) if tier == typed), None)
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
    """Takes the id. In a thread it may be left out, unless the words seem to name something else."""
    if _NOUN_BEFORE_ID.match(words.rest()):
        words.take()
    if found := _as_id(letter, words.peek() or ""):
        words.take()
        return found
    if words.in_thread and not _NAMES_OTHERS.match(words.rest()):
        return ""
    raise UsageError(f"The id comes first, as in `{letter}1`.")


def _finding(words: ArgumentReader) -> str:
    finding = _id("F", words)
    if _as_id("F", words.peek() or ""):
        raise UsageError("Name one finding in each command. A comment can hold several commands, one to a line.")
    return finding


def _dismiss(words: ArgumentReader) -> DismissCommand:
    finding = _finding(words)
    reason = words.required_text("reason")
    if not finding and _ONLY_POINTS.fullmatch(reason):
        raise UsageError("The reason is missing.")
    return DismissCommand(finding=finding, text=reason)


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
    if _LEFTOVER_CHOICE.match(words.rest()):
        raise UsageError("Give each decision one letter, as in `D1 B, D2 A`.")
    return DecideCommand(decision=decision, option=option, text=words.text())


def _feedback(words: ArgumentReader) -> FeedbackCommand:
    from_thread = words.in_thread and (words.peek() or "").lower() in get_args(Rating)
    subject = "" if from_thread else words.take()
    typed = words.take().lower()
    rating = next((rating for rating in get_args(Rating) if rating == typed), None)
    if rating is None or not (from_thread or re.fullmatch(r"#?[\w-]{1,64}", subject)):
        raise UsageError("Name a role or a finding, then `useful`, `wrong` or `noise`.")
    return FeedbackCommand(subject=_as_id("F", subject) or subject.lower(), rating=rating, text=words.text())


def _fix(words: ArgumentReader) -> FixCommand:
    """Reads the ids, then the person's wishes. Small words belong to the wishes unless an id or nothing follows."""
    if _ABOUT_THE_FIX.match(words.rest()):
        raise UsageError("Nothing was written, because that reads as a remark on the command.")
    findings: list[str] = []
    wishes = words.text()
    passed: set[str] = set()
    while (word := words.peek()) is not None and (_finding_ids(word) or word.lower() in _AROUND_IDS):
        passed.add(words.take().lower())
        if ids := _finding_ids(word):
            findings += ids
            wishes = words.text()
        if len(findings) > _MOST_TO_FIX:
            raise UsageError(f"Name at most {_MOST_TO_FIX} findings.")
    if flag := words.peek_flag():
        _known_flag(flag, [])
    if _PICKS_FINDINGS.search(words.rest()):
        raise UsageError("Name the findings first, by their ids, and only those that you want fixed.")
    ended = words.peek() is None
    return FixCommand(
        findings=tuple(dict.fromkeys(findings)),
        everything=ended and not passed.isdisjoint(_ALL_FINDINGS),
        text=words.below.strip() if ended else wishes,
    )


def _finding_ids(word: str) -> list[str]:
    """The ids in a word such as `F1`, `F1/F2` or `F1-F3`."""
    if span := re.fullmatch(rf"F([0-9]{{1,3}})(?:{DASH}|\.\.+)F?([0-9]{{1,3}})", word, re.I):
        return [f"F{number}" for number in range(int(span[1]), int(span[2]) + 1)]
    ids = [_as_id("F", part) for part in re.split(r"[/+&;]", word)]
    return [each for each in ids if each] if all(ids) else []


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
    "dismiss": (_dismiss, "/panel dismiss F3 REASON"),
    "reopen": (lambda words: ReopenCommand(finding=_finding(words), text=words.text()), "/panel reopen F3 [REASON]"),
    "override": (lambda words: OverrideCommand(text=words.required_text("reason")), "/panel override REASON"),
    "feedback": (_feedback, "/panel-feedback ROLE|F3 useful|wrong|noise [REASON]"),
    "fix": (_fix, "/panel fix [F3…] [HOW]"),
    "apply": (_apply, "/panel apply"),
    "status": (lambda _: StatusCommand(), "/panel status"),
    "cancel": (lambda _: CancelCommand(), "/panel cancel"),
    "pause": (lambda _: PauseCommand(), "/panel pause"),
    "resume": (lambda _: ResumeCommand(), "/panel resume"),
    "help": (lambda _: HelpCommand(), "/panel help"),
}
