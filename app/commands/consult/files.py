"""A consultation's texts as files."""

from typing import NamedTuple

from app.config import RepoConfig
from app.ledger.consultation import Consultation, Slice
from app.privacy import without_placeholders
from app.rendering.names import slug
from app.rendering.render import render


class PlanText(NamedTuple):
    path: str
    text: str


def name_for(title: str) -> str:
    return slug(without_placeholders(title), "work")


def files_of(consultation: Consultation, config: RepoConfig) -> dict[str, str]:
    """All that has been written so far, by path."""
    clean = _without_placeholders(consultation)
    folder = _folder(clean, config)
    specs = _specs(clean)
    texts = {}
    if clean.requirements and clean.complexity != "simple":
        texts[f"{folder}/requirements.md"] = render("consult", "requirements", clean)
    if clean.design:
        texts[f"{folder}/design.md"] = render("consult", "design", clean)
        major_choices = [choice for choice in clean.design.choices if choice.major]
        for number, choice in enumerate(major_choices, 1):
            path = f"{config.records}/{clean.name}-{number}-{name_for(choice.topic)}.md"
            texts[path] = render("consult", "record", choice, f"{folder}/design.md")
    for name, each in specs.items():
        texts[f"{folder}/{name}"] = render("consult", "spec", each, list(specs))
    if specs and clean.complexity != "simple":
        texts[f"{folder}/dispatch.md"] = render("consult", "dispatch", clean, specs, folder)
    return {path: f"{text}\n" for path, text in texts.items()}


def current_text(consultation: Consultation, config: RepoConfig) -> PlanText:
    """What this phase has written. Only simple work stops at its slices, and it has one spec."""
    clean = _without_placeholders(consultation)
    name = next(iter(_specs(clean))) if clean.phase == "slices" else f"{clean.phase}.md"
    path = f"{_folder(clean, config)}/{name}"
    return PlanText(path, files_of(clean, config)[path])


def _without_placeholders(consultation: Consultation) -> Consultation:
    """Drops the privacy filter's placeholders. After rendering it is too late, since escaping disguises them."""
    return Consultation.model_validate_json(without_placeholders(consultation.model_dump_json()))


def _folder(consultation: Consultation, config: RepoConfig) -> str:
    return f"{config.drafts}/{consultation.name}"


def _specs(consultation: Consultation) -> dict[str, Slice]:
    return {f"spec-{number}-{name_for(each.title)}.md": each for number, each in enumerate(consultation.slices, 1)}
