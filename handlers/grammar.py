"""The grammar of commands: one line in, a command or the mistake in it out.

Those that name a finding or a decision are read in `finding_grammar`, and taking an override back in `undo_grammar`.
"""

import re
from collections.abc import Callable
from typing import get_args

from handlers import finding_grammar, undo_grammar
from handlers.arguments import (
    DASH,
    FILLER,
    ArgumentReader,
    UsageError,
    as_code,
    did_you_mean,
    known_flag,
    looks_like_path,
    repository_path,
)
from handlers.commands import (
    ApplyCommand,
    CancelCommand,
    ChallengeCommand,
    Command,
    ConsultCommand,
    DraftCommand,
    FinalizeCommand,
    HelpCommand,
    MistypedCommand,
    Mode,
    OverrideCommand,
    ParsedCommand,
    PauseCommand,
    ReopenCommand,
    ResumeCommand,
    ReviewCommand,
    StatusCommand,
    StuckCommand,
    StuckTier,
)
from handlers.finding_grammar import as_id
from handlers.heads import Head

_REVIEW_FLAGS = ["lite", "ultra", "roles", "force", "from-task"]
_FLAGS_WITHOUT_DASHES = ("lite", "ultra", "force")
_UNDOING = {"undismiss", "un-dismiss", "undo", "restore", "unresolve"}  # nearer in spelling to their opposites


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
    choices = finding_grammar.choices_in(words.rest())
    return [head._replace(name="decide", rest=choice) for choice in choices] if choices else [head]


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
    """The usage with the id that comes next, so that copying it cannot close another finding, or override again."""
    if words.peek() and isinstance(undo_grammar.read_undoing(name, words), ReopenCommand):
        return undo_grammar.USAGE
    typed = "" if name == "fix" else words.peek() or ""  # it takes a list, which one id would hide
    return usage_of(name, as_id("F", typed) or as_id("D", typed) or "")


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
    if undoing := undo_grammar.read_undoing(name, words):
        return undoing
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
            flags.add(known_flag(flag, _REVIEW_FLAGS))
        elif looks_like_path(words.take()):
            paths.append(repository_path(word))
        elif word.lower() not in FILLER:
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
    if undo_grammar.is_a_verb(word) and words.peek() is None and not words.in_thread:
        problem = f"{as_code(word)} does not say what to take back. For a dismissal, there is `/panel reopen F3`."
        return MistypedCommand(problem=f"{problem} For an override, name it.", usage=undo_grammar.USAGE)
    hint = did_you_mean("reopen" if word.lower() in _UNDOING else word, list(_GRAMMAR))
    meant = next((name for name in _GRAMMAR if f"`{name}`" in hint), "review")
    hint = hint or " `/panel help` lists the commands, and says how to ask a question."
    return MistypedCommand(
        problem=f"{as_code(word)} is neither a command nor a file's path.{hint}", usage=_usage_for(meant, words)
    )


def _roles(words: ArgumentReader) -> list[str]:
    roles = []
    while (word := words.peek()) and not (
        word.startswith("--") or words.peek_flag() in _REVIEW_FLAGS or looks_like_path(word) or word.lower() in FILLER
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
        known_flag(flag, ["from-task"])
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
    return [word for word in found if word.lower() not in FILLER]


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
    "decide": (finding_grammar.decide, "/panel decide D1 (B [REASON] | other TEXT)"),
    "dispute": (finding_grammar.dispute, "/panel dispute F3 REASON"),
    "dismiss": (finding_grammar.dismiss, "/panel dismiss F3 REASON"),
    "reopen": (finding_grammar.reopen, "/panel reopen F3 [REASON]"),
    "override": (lambda words: OverrideCommand(text=words.required_text("reason")), "/panel override REASON"),
    "feedback": (finding_grammar.feedback, "/panel-feedback ROLE|F3 useful|wrong|noise [REASON]"),
    "fix": (finding_grammar.fix, "/panel fix [F3…] [HOW]"),
    "apply": (_apply, "/panel apply"),
    "status": (lambda _: StatusCommand(), "/panel status"),
    "cancel": (lambda _: CancelCommand(), "/panel cancel"),
    "pause": (lambda _: PauseCommand(), "/panel pause"),
    "resume": (lambda _: ResumeCommand(), "/panel resume"),
    "help": (lambda _: HelpCommand(), "/panel help"),
}
