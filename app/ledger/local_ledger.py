"""A ledger for one plan outside any pull request, with the texts that its next review will need."""

from collections.abc import Awaitable, Callable

from pydantic import BaseModel

from app.ledger import lineage
from app.ledger.ledger import Address, Ledger
from app.ledger.plans import Plan, list_files
from app.ledger.reviews import Terms
from app.ledger.versions import renew_passages, spare_version
from app.plans import Document, restore
from app.privacy import PrivacyFilter
from handlers.requests import Repo

NOWHERE = Address(repo=Repo(id=0, name="", installation=0, default_branch=""), number=0)


class LocalLedger(BaseModel):
    ledger: Ledger = Ledger(address=NOWHERE)
    texts: dict[str, str] = {}  # filtered, by version

    def recognise(self, document: Document, privacy: PrivacyFilter) -> Document:
        """The document under the version that it has here, which an earlier release may have given it."""
        plan = self.ledger.plans.get(document.path)
        if plan is None:
            return document
        stored = {version: restore(document.path, text, privacy) for version, text in self.texts.items()}
        if plan.review and (reviewed := stored.get(plan.review.version)) and reviewed.digest != plan.review.version:
            renew_passages(self.ledger.decisions_on(plan), reviewed)
        same = [version for version, each in stored.items() if each.digest == document.digest]
        if same:
            return document.as_version(plan.version if plan.version in same else same[0])
        return document.as_version(spare_version(document.digest)) if document.digest in stored else document

    def move_to(self, document: Document, terms: Terms, baseline: Document | None = None) -> Plan:
        """Moves the plan to this text, and keeps only the texts that its next review will need."""
        plan = self.ledger.plans.setdefault(document.path, Plan(path=document.path, version=document.digest))
        plan.files = list_files(document)
        plan.terms = terms
        lineage.set_baseline(self.ledger, plan, baseline.digest if baseline else None)
        plan.cause = None
        lineage.follow(self.ledger, plan, document)
        needed = (plan.review.version, plan.review.whole_version) if plan.review else ()
        self.texts = {version: text for version, text in self.texts.items() if version in needed}
        self.texts |= {each.digest: str(each.text) for each in (document, baseline) if each}
        return plan

    def reader(self, document: Document, privacy: PrivacyFilter) -> Callable[[str], Awaitable[Document | None]]:
        """Finds the document's earlier versions."""

        async def earlier_text(version: str) -> Document | None:
            text = self.texts.get(version)
            return restore(document.path, text, privacy).as_version(version) if text else None

        return earlier_text
