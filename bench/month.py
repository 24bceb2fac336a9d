"""A seeded month of an organisation's pull requests, played through the ledger's own methods into a real store.

`simulate` returns a diary of what it did, written without reading a ledger back, to check `stats` against.
"""

import asyncio
import random
from dataclasses import dataclass, field
from datetime import timedelta

from app.archive import RunRecord
from app.commands.dispute.use_case import Arbitration, record_dispute
from app.commands.review.use_case import record_review
from app.commands.waive.use_case import dismiss, override
from app.ledger import gate, lineage
from app.ledger.actor import Actor
from app.ledger.findings import Finding
from app.ledger.ledger import Address, Spend
from app.ledger.plans import Plan
from app.ledger.reviews import Outcome, Review
from app.ledger.runs import AskRequest, DisputeRequest, ReviewRequest, StuckRequest
from app.ledger.timekeeping import keeping_time
from app.llm import Call
from app.plans import Anchor
from app.store.shown import Page, ShownPost
from bench.plans import plan_of
from handlers.requests import Repo

DAYS = 30
TEAMS = ("payments", "search", "identity", "billing", "catalog", "checkout", "ledger", "mobile", "growth", "fleet")
PARTS = ("api", "worker", "web")
SUBJECTS = ("refund", "invoice", "session", "export", "webhook", "order", "tenant", "upload")
FLAWS = (
    "A retried {} is applied twice",
    "The {} backfill races with live writes",
    "Rolling back loses every {} made since the switch",
    "A deleted {} stays readable from the cache",
    "The nightly job still reads the {} column that the plan drops",
    "Two workers can claim the same {}",
)
HOSTILE = (
    "<script>alert(1)</script>",
    '"><img src=x onerror=alert(1)>',
    "</a></li></ul></style><h1>{{ 7 * 7 }}</h1>",
    "\x1b[2J\u202egnp.exe [bold red]",
    "W" * 300,
)
SPECIALISTS = ("security", "backend", "data", "ops", "frontend")
NOISY = "frontend"
PROSE = plan_of(3, 0)


@dataclass
class Diary:
    plans: list = field(default_factory=list)  # (repository, moment, seconds to the verdict)
    reviews: int = 0
    blockers: dict = field(default_factory=dict)  # by uid: [repository, moment, fate]
    costs: list = field(default_factory=list)  # (repository, moment, dollars)
    blocked: list = field(default_factory=list)  # seconds, for each pull request that no longer is
    still_blocked: int = 0


class Pull:
    """One pull request's life. Each step is one write, as a job would make it."""

    def __init__(self, store, diary, repo, number, at, rng, *, hostile):
        self.store = store
        self.diary = diary
        self.address = Address(repo=repo, number=number)
        self.now = at
        self.rng = rng
        self.hostile = hostile
        self.path = f"docs/rfc/{number:04}-{rng.choice(SUBJECTS)}s.md"
        self.url = f"https://github.example/{repo.name}"
        self.seats = ["architect", "qa", *rng.sample(SPECIALISTS, 2)]
        self.ledger = None
        self.blocked_since = None
        self.seconds_blocked = []

    @property
    def plan(self):
        return self.ledger.plans[self.path]

    @property
    def maintainer(self):
        return Actor(who="maintainer", at=self.now, may_write=True, may_waive=True, supplied_the_plan=True)

    async def live(self, reviews, stays_open):
        rng = self.rng
        await self.review(first=True)
        for _ in range(reviews - 1):
            await self.respond()
            self.now += timedelta(minutes=min(rng.lognormvariate(4.5, 1.2), 900))
            await self.review()
        await self.respond()
        await self.save_threads()
        if stays_open:
            self.diary.still_blocked += bool(self.blocked_since)
        else:
            await self.end()
        if self.seconds_blocked and not self.blocked_since:
            self.diary.blocked.append(sum(self.seconds_blocked))

    async def write(self, change):
        def timed(ledger):
            with keeping_time(ledger, self.now):
                return change(ledger)

        self.ledger, result = await self.store.ledgers.update(self.address, timed)
        return result

    def note_gate(self, *, blocked):
        if blocked and not self.blocked_since:
            self.blocked_since = self.now
        elif self.blocked_since and not blocked:
            self.seconds_blocked.append((self.now - self.blocked_since).total_seconds())
            self.blocked_since = None

    def note_fate(self, finding, fate):
        if finding.uid in self.diary.blockers:
            self.diary.blockers[finding.uid][2] = fate

    async def run(self, kind, start, prices, finish):
        """Starts a run, lets time pass, and ends it with its record."""
        run = await self.write(start)
        started = self.now
        seconds = round(self.rng.lognormvariate(4.2 if len(prices) > 2 else 2.7, 0.35))
        self.now += timedelta(seconds=seconds)
        calls = [Call(role=role, model="model", usd=usd * self.rng.uniform(0.5, 2.5)) for role, usd in prices.items()]
        spend = Spend(run=run.id, usd=sum(call.usd for call in calls), seconds=seconds)
        self.diary.costs.append((self.address.repo.name, started, spend.usd))

        def end(ledger):
            ledger.runs.remove(ledger.run(run.id))
            return RunRecord(
                id=run.id,
                kind=kind,
                repository=self.address.repo.name,
                number=self.address.number,
                started=started,
                seconds=seconds,
                result=finish(ledger, spend) or "done",
                cost_usd=spend.usd,
                calls=calls,
                artifacts={"review.md": PROSE, "judge.md": PROSE[::-1]},
            )

        await self.write(end)
        return seconds

    async def review(self, *, first=False):
        rng = self.rng
        version = f"{rng.getrandbits(256):064x}"
        pushed = self.now
        counts = {"critical": rng.choice((0, 0, 0, 1, 1, 2)), "warning": rng.randint(1, 4)} if first else {}
        raised = [self.finding(severity, version) for severity, count in counts.items() for _ in range(count)]
        revised = [] if first else self.revise(version)
        review = Review(version=version, whole_version=version, mode="standard", seats=dict.fromkeys(self.seats, ""))

        def push(ledger):
            ledger.url = self.url
            ledger.head = version[:40]
            plan = ledger.plans.setdefault(self.path, Plan(path=self.path, version=version))
            lineage.advance(ledger, plan, version)
            return ledger.start_run(ReviewRequest(), plans=[plan])

        def record(ledger, spend):
            plan = ledger.plans[self.path]
            record_review(ledger, plan, Outcome(review=review, raised=raised, revised=revised), spend)
            return gate.plan_verdict(ledger, plan)

        whole = {"scoper": 0.003, **dict.fromkeys(self.seats, 0.02), "judge": 0.05}
        seconds = await self.run("review", push, whole if first else {"rechecker": 0.02, "judge": 0.03}, record)
        name = self.address.repo.name
        self.diary.reviews += 1
        self.diary.blockers |= {each.uid: [name, pushed, "open"] for each in raised if each.severity == "critical"}
        if first:
            self.diary.plans.append((name, pushed, seconds))
        self.note_gate(blocked=bool(self.plan.blockers))

    def finding(self, severity, version):
        rng = self.rng
        title = rng.choice(FLAWS).format(rng.choice(SUBJECTS))
        return Finding(
            uid=f"{rng.getrandbits(64):016x}",
            roles=[rng.choice(self.seats)],
            severity=severity,
            kind="design",
            title=f"{title} {rng.choice(HOSTILE)}" if self.hostile else title,
            failure=PROSE[:400],
            fix=PROSE[400:600],
            anchor=Anchor(PROSE[600:700], 12, 12, "Design", version[:16]),
            version=version,
        )

    def revise(self, version):
        """An edit fixes most of what is open, and now and then brings back what was fixed."""
        revised = []
        for finding in self.plan.findings:
            if finding.open and finding.roles != [NOISY] and self.rng.random() < 0.75:
                revised.append(finding.model_copy(update={"status": "fixed", "version": version}))
            elif finding.status == "fixed" and self.rng.random() < 0.04:
                revised.append(finding.model_copy(update={"status": "open", "returns": finding.returns + 1}))
        for finding in revised:
            self.note_fate(finding, finding.status)
        return revised

    async def respond(self):
        rng = self.rng
        self.now += timedelta(minutes=rng.randint(5, 60))
        for finding in self.plan.open_findings:
            chance = rng.random()
            if chance < (0.45 if finding.roles == [NOISY] else 0.04):
                await self.write(lambda ledger, id=finding.id: dismiss(ledger, self.maintainer, id, "Not a concern"))
                self.note_fate(finding, "dismissed")
            elif chance > 0.97:
                await self.dispute(finding)
            self.note_gate(blocked=bool(self.plan.blockers))
        if rng.random() < 0.15:
            asked = AskRequest(text="Why?", comment=1)
            await self.run("ask", lambda ledger: ledger.start_run(asked, "author"), {"responder": 0.015}, _no_change)
        if rng.random() < 0.02:
            await self.run("stuck", lambda ledger: ledger.start_run(StuckRequest()), {"analyst": 0.2}, _no_change)

    async def dispute(self, finding):
        request = DisputeRequest(finding=finding.id, argument="The queue is ordered.")
        ruling = Arbitration(withdraw=True, reason="It is.", citations=[])

        def record(ledger, _spend):
            record_dispute(ledger, finding.id, "author", request.argument, ruling)

        await self.run("dispute", lambda ledger: ledger.start_run(request, "author"), {"arbiter": 0.03}, record)
        self.note_fate(finding, "withdrawn")

    async def end(self):
        self.now += timedelta(minutes=self.rng.randint(20, 600))
        blockers = self.plan.blockers
        merged = not blockers or self.rng.random() < 0.5
        if blockers and merged:
            await self.write(
                lambda ledger: override(ledger, self.maintainer, "Ships", shown=ledger.fingerprint, shown_at=None)
            )
        for finding in blockers:
            self.note_fate(finding, "overridden" if merged else "closed_open")
        for finding in self.plan.findings:
            if finding.status == "fixed" and not merged:
                self.note_fate(finding, "closed_fixed")

        def close(ledger):
            ledger.open = False
            ledger.timeline.merged_at = self.now if merged else None

        await self.write(close)
        self.note_gate(blocked=False)
        if merged and self.rng.random() < 0.1:
            await self.release()

    async def release(self):
        """Another pull request carries the merged text, with its review and findings, to the next branch."""
        snapshot = self.ledger.snapshot(self.plan)
        self.address = self.address.model_copy(update={"number": self.address.number + 1})
        self.now += timedelta(hours=1)

        def carry(ledger):
            ledger.url = self.url
            ledger.plans[self.path] = Plan(path=self.path, version=snapshot.plan.version)
            lineage.inherit(ledger, ledger.plans[self.path], [snapshot])

        await self.write(carry)

    async def save_threads(self):
        link = f"{self.url}/pull/{self.address.number}#discussion_r"
        posts = {each.id: ShownPost(id=n, url=f"{link}{n}") for n, each in enumerate(self.plan.findings, 1)}
        async with self.store.locks.hold(f"simulated:{self.address.repo.id}") as lease:
            await self.store.shown.save_page(lease, self.address, Page(posts=posts))


def _no_change(_ledger, _spend):
    return None


async def simulate(store, until, *, repositories=30, reviews=2000, seed=1):
    """Pull requests open in the 30 days that end three days before `until`. A few have hostile titles."""
    rng = random.Random(seed)
    names = [f"acme/{team}-{part}" for part in PARTS for team in TEAMS][:repositories]
    repos = [Repo(id=n, name=name, installation=1, default_branch="main") for n, name in enumerate(names, 1)]
    start = (until - timedelta(days=DAYS + 3)).replace(hour=0, minute=0, second=0, microsecond=0)
    days = [start + timedelta(days=n) for n in range(DAYS)]
    # Use grows through the month, and weekends are quiet.
    busyness = [(DAYS + n) * (1 if day.weekday() < 5 else 0.12) for n, day in enumerate(days)]
    diary = Diary()
    lives = {repo.id: [] for repo in repos}
    count = 0
    while reviews:
        [repo] = repos[count : count + 1] or rng.choices(repos, [1 / (n + 4) for n in range(len(repos))])
        count += 1
        at = rng.choices(days, busyness)[0] + timedelta(seconds=rng.randrange(7 * 3600, 19 * 3600))
        pull = Pull(store, diary, repo, 2 * count, at, random.Random(rng.random()), hostile=count % 10 == 0)
        its_reviews = min(rng.choice((1, 2, 2, 3, 3, 4)), reviews)
        reviews -= its_reviews
        lives[repo.id].append((pull, its_reviews, rng.random() < (0.5 if at > days[-4] else 0.01)))

    async def in_turn(pulls):
        for pull, its_reviews, stays_open in pulls:
            await pull.live(its_reviews, stays_open)

    await asyncio.gather(*map(in_turn, lives.values()))
    return diary
