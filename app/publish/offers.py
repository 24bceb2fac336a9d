"""Offers text for the branch: as suggestions where GitHub can take them, folded elsewhere, and for /panel apply."""

from collections.abc import Sequence

from markupsafe import Markup

from app.ledger.ledger import Ledger
from app.ledger.posts import Post, Proposal
from app.plans import Document, Edit, patch, place
from app.rendering.render import render

LONGEST_PART = 50_000  # bytes of a file in one comment


def offer_edits(ledger: Ledger, source: str, document: Document, edits: Sequence[Edit]) -> Markup:
    """Returns what the caller's own comment should say about them."""
    plan = ledger.plans.get(document.path)
    placed, refused = place(document, edits)
    inline = [
        each for each in placed if plan and plan.terms.inline != "none" and plan.in_diff(each.line, each.end_line)
    ]
    suggested = {(post.commit, post.path, post.lines, post.body) for post in ledger.posts.values()}
    bodies = {(each.line, each.end_line): str(render("offers", "suggestion", each.new_lines)) for each in inline}
    new = {at: body for at, body in bodies.items() if (ledger.head, document.path, at, body) not in suggested}
    if new:
        review = f"edits.{len(ledger.posts)}"
        body = render("offers", "suggestions", source, len(new))
        ledger.posts[review] = Post(body=str(body), kind="review", commit=ledger.head)
        for lines, suggestion in new.items():
            ledger.posts[f"{review}.{lines[0]}"] = Post(
                body=suggestion,
                kind="thread",
                commit=ledger.head,
                path=document.path,
                lines=lines,
                parent=review,
            )
    committable = bool(placed) and plan is not None and plan.is_file
    if committable:
        ledger.proposals[source] = Proposal(path=document.path, head=ledger.head, edits=[each.edit for each in placed])
    elsewhere = [each for each in placed if each not in inline]
    return render("offers", "edits", len(inline), patch(document, elsewhere) if elsewhere else "", refused, committable)


def offer_file(ledger: Ledger, path: str, content: str) -> Markup:
    """Returns the file, folded, for the caller's own comment. A long one goes in comments of its own instead."""
    ledger.proposals[path] = Proposal(path=path, head=ledger.head, content=content)
    parts, size = [""], 0
    for line in content.splitlines(keepends=True):
        if (size := size + len(line.encode())) > LONGEST_PART:
            parts.append("")
            size = len(line.encode())
        parts[-1] += line
    if len(content.encode()) <= LONGEST_PART // 2:
        return render("offers", "file", path, content)
    for number, part in enumerate(parts, 1):
        body = render("offers", "file", path, part, number, len(parts))
        ledger.posts[f"file.{len(ledger.posts)}"] = Post(body=str(body))
    return render("offers", "file_apart", path)
