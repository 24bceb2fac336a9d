"""Offers text for the branch: as suggestions where GitHub can take them, folded elsewhere, and for /panel apply."""

from collections.abc import Sequence

from markupsafe import Markup

from app.ledger.ledger import Ledger
from app.ledger.posts import Post, Proposal
from app.plans import Document, Edit, Placed, patch, place
from app.publish import outbox
from app.rendering.render import render

LONGEST_PART = 50_000  # bytes of a file in one comment


def offer_edits(ledger: Ledger, source: str, document: Document, edits: Sequence[Edit]) -> Markup:
    """Offer edits to a document. Returns what the caller's own comment should say about them."""
    plan = ledger.plans.get(document.path)
    placed, refused = place(document, edits)
    suggestible = placed if plan and plan.terms.inline != "none" else []
    inline = [each for each in suggestible if plan and plan.in_diff(each.line, each.end_line, each.path)]
    _suggest(ledger, source, inline)
    committable = bool(placed) and plan is not None and plan.is_file
    if committable:
        ledger.proposals[source] = Proposal(path=document.path, head=ledger.head, edits=[each.edit for each in placed])
    elsewhere = [each for each in placed if each not in inline]
    folded = patch(document, elsewhere) if elsewhere else ""
    return render("offers", "edits", len(inline), folded, refused, committable and ledger.may_commit)


def _suggest(ledger: Ledger, source: str, edits: Sequence[Placed]) -> None:
    """Add one review with a suggestion for each edit that has not been suggested on this commit."""
    threads = {}
    for edit in edits:
        body = str(render("offers", "suggestion", edit.new_lines))
        about = f"{ledger.head}:{edit.path}:{edit.line}:{edit.end_line}:{body}"
        key = f"edit.{outbox.digest(about)}"
        if key not in ledger.announced.suggestions:
            ledger.announced.suggestions.append(key)
            threads[key] = Post(
                body=body, kind="thread", commit=ledger.head, path=edit.path, lines=(edit.line, edit.end_line)
            )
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
