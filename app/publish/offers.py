"""Offers text for the branch: as suggestions where GitHub can take them, folded elsewhere, and for /panel apply."""

from collections.abc import Mapping, Sequence

from markupsafe import Markup

from app.ledger.findings import Finding
from app.ledger.ledger import Ledger
from app.ledger.plans import Plan
from app.ledger.posts import Post, Proposal
from app.plans import Document, Edit, Placed, Suggestion, can_suggest, patch, place
from app.publish import outbox
from app.rendering.render import render

LONGEST_PART = 50_000  # bytes of a file in one comment
MOST_SUGGESTED_FIXES = 5  # each is a thread to read and resolve


def offer_edits(ledger: Ledger, source: str, document: Document, edits: Sequence[Edit]) -> Markup:
    """Offer edits to a document. Returns what the caller's own comment should say about them."""
    placed, refused = place(document, edits)
    if placed and _is_a_file(ledger, document):
        ledger.proposals[source] = Proposal(path=document.path, head=ledger.head, edits=[each.edit for each in placed])
    return _show(ledger, source, document, placed, refused)


def offer_fixes(ledger: Ledger, document: Document, fixes: Mapping[str, list[Edit]]) -> Markup:
    """As `offer_edits`, by finding. Earlier fixes stay on offer, unless these replace or overlap them."""
    edits = [edit for each in fixes.values() for edit in each]
    placed, refused = place(document, edits)
    displaced = []
    for source, earlier in list(ledger.proposals.items()):
        if earlier.finding not in ("", *fixes) and (earlier.path, earlier.head) == (document.path, ledger.head):
            _, overlapping = place(document, [*edits, *earlier.edits])
            if overlapping:
                displaced.append(ledger.proposals.pop(source).finding)
    if _is_a_file(ledger, document):
        for finding, own in fixes.items():
            proposal = Proposal(path=document.path, head=ledger.head, edits=own, finding=finding)
            ledger.proposals[f"fix.{finding}"] = proposal
    # The edits of a fix belong together, so many of them are one patch wherever one command can commit it.
    as_patch = ledger.may_commit and len(placed) > MOST_SUGGESTED_FIXES
    shown = _show(ledger, f"the fix for {', '.join(fixes)}", document, placed, refused, as_patch=as_patch)
    return render("offers", "fixes", shown, displaced, list(fixes))


def _is_a_file(ledger: Ledger, document: Document) -> bool:
    return document.path in ledger.plans and ledger.plans[document.path].is_file


def _show(
    ledger: Ledger,
    source: str,
    document: Document,
    placed: Sequence[Placed],
    refused: Sequence[Edit],
    *,
    as_patch: bool = False,
) -> Markup:
    inline = [] if as_patch else [each for each in placed if _goes_inline(ledger, document, each)]
    _suggest(ledger, source, inline)
    elsewhere = [each for each in placed if each not in inline]
    folded = patch(document, elsewhere) if elsewhere else ""
    committable = bool(placed) and _is_a_file(ledger, document) and ledger.may_commit
    suggestions = len({(each.path, each.line) for each in inline})
    return render("offers", "edits", suggestions, folded, refused, committable)


def _goes_inline(ledger: Ledger, document: Document, placed: Placed) -> bool:
    plan = ledger.plans.get(document.path)
    if plan is None or plan.terms.inline == "none":
        return False
    return plan.in_diff(placed.line, placed.end_line, placed.path) and can_suggest(document, placed)


def suggestion_of(ledger: Ledger, plan: Plan, finding: Finding) -> Suggestion | None:
    """The suggestion for a finding's thread, if it fits the file as it is now and pre-empts no decision."""
    suggestion = finding.suggestion
    if suggestion is None or not finding.open or ledger.decision_awaited_by(finding):
        return None
    is_current = any((file.path, file.blob) == (suggestion.path, suggestion.blob) for file in plan.files)
    return suggestion if is_current and plan.in_diff(suggestion.line, suggestion.end_line, suggestion.path) else None


def note_suggestion(ledger: Ledger, path: str, lines: tuple[int, int], text: str) -> str | None:
    """Note that this is being suggested on this commit. Returns a key for it, or None if it has been already."""
    body = render("offers", "suggestion", text)
    about = f"{ledger.head}:{path}:{lines[0]}:{lines[1]}:{body}"
    key = f"edit.{outbox.digest(about)}"
    if key in ledger.announced.suggestions:
        return None
    ledger.announced.suggestions.append(key)
    return key


def _suggest(ledger: Ledger, source: str, edits: Sequence[Placed]) -> None:
    """Add one review with a suggestion for each edit that has not been suggested on this commit."""
    threads = {}
    for edit in edits:
        lines = (edit.line, edit.end_line)
        if key := note_suggestion(ledger, edit.path, lines, edit.new_lines):
            body = str(render("offers", "suggestion", edit.new_lines))
            threads[key] = Post(body=body, kind="thread", commit=ledger.head, path=edit.path, lines=lines)
    if not threads:
        return
    review = f"edits.{outbox.digest(' '.join(threads))}"
    body = str(render("offers", "suggestions", source, len(threads)))
    outbox.add(ledger, review, Post(body=body, kind="review", commit=ledger.head))
    for key, thread in threads.items():
        thread.parent = review
        outbox.add(ledger, key, thread)


def offer_file(ledger: Ledger, path: str, content: str) -> Markup:
    """Offer a whole file. Returns it, folded, for the caller's own comment; a long one gets comments of its own."""
    ledger.proposals[path] = Proposal(path=path, head=ledger.head, content=content)
    if len(content.encode()) <= LONGEST_PART // 2:
        return render("offers", "file", path, content)
    offer = file_offer_id(ledger, path, content)
    parts = _split(content)
    for number, part in enumerate(parts, 1):
        outbox.say(ledger, f"file.{offer}.{number}", render("offers", "file", path, part, number, len(parts)))
    return render("offers", "file_apart", path)


def file_offer_id(ledger: Ledger, path: str, content: str) -> str:
    """Names an offer of this file. People's choices count too, so going back to an earlier one is a new offer."""
    acts = [act.id for decision in ledger.decisions if decision.path == path for act in decision.acts]
    return outbox.digest("\n".join([ledger.head, path, *acts, content]))


def _split(content: str) -> list[str]:
    """Cut a text between lines, into parts that each fit a comment."""
    parts = [""]
    room = LONGEST_PART
    for line in content.splitlines(keepends=True):
        size = len(line.encode())
        if size > room and parts[-1]:
            parts.append("")
            room = LONGEST_PART
        parts[-1] += line
        room -= size
    return parts
