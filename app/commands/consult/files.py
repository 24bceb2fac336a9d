"""A consultation's texts as files, and its approvals as decisions."""

from app.config import RepoConfig
from app.ledger.consultation import APPROVAL, Consultation
from app.ledger.decisions import Decision, Option
from app.privacy import without_placeholders
from app.rendering.names import slug
from app.rendering.render import render


def name_for(title: str) -> str:
    return slug(without_placeholders(title), "work")


def files_of(consultation: Consultation, config: RepoConfig) -> dict[str, str]:
    """All that has been written so far, by path."""
    # Before rendering, since escaping would disguise a placeholder.
    clean = Consultation.model_validate_json(without_placeholders(consultation.model_dump_json()))
    folder, texts = f"{config.drafts}/{clean.name}", {}
    specs = {f"spec-{number}-{name_for(each.title)}.md": each for number, each in enumerate(clean.slices, 1)}
    if clean.requirements and clean.complexity != "simple":
        texts[f"{folder}/requirements.md"] = render("consult", "requirements", clean)
    if clean.design:
        texts[f"{folder}/design.md"] = render("consult", "design", clean)
        for number, choice in enumerate((choice for choice in clean.design.choices if choice.major), 1):
            path = f"{config.records}/{clean.name}-{number}-{name_for(choice.topic)}.md"
            texts[path] = render("consult", "record", choice, f"{folder}/design.md")
    for name, each in specs.items():
        texts[f"{folder}/{name}"] = render("consult", "spec", each, list(specs))
    if specs and clean.complexity != "simple":
        texts[f"{folder}/dispatch.md"] = render("consult", "dispatch", clean, specs, folder)
    return {path: f"{text}\n" for path, text in texts.items()}


def current_text(consultation: Consultation, config: RepoConfig) -> tuple[str, str]:
    """The path and text of what this phase has written."""
    stem = "spec-1-" if consultation.phase == "slices" else f"{consultation.phase}.md"
    prefix = f"{config.drafts}/{consultation.name}/{stem}"
    return next(each for each in files_of(consultation, config).items() if each[0].startswith(prefix))


def approval(consultation: Consultation) -> Decision:
    question, approve, change = (
        str(render("consult", macro, consultation.phase)) for macro in ("approval", "approve", "ask_for_changes")
    )
    return Decision(
        origin=APPROVAL, question=question, options=[Option(text=approve), Option(text=change)], needs_record=False
    )
