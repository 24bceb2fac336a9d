"""A plan of several files, in which the tasks contradict the design."""

CHANGE = "openspec/changes/add-refunds"
FEATURE = "specs/001-refunds"
RULE = "Every retry of a refund reuses its idempotency key"
WRONG_TASK = "Generate a fresh key for each retry"
RIGHT_TASK = "Send the stored key with each retry"
REQUIREMENT = "A refund SHALL reach the customer within five days"

PROPOSAL = """# Add refunds

## Why

Support staff refund by hand in the processor's dashboard, and about one refund in fifty is paid twice.

## What changes

Merchants ask for a refund through the API. A worker sends it to the processor, and records the answer.
Partial refunds are allowed up to the amount that was captured. Disputes and chargebacks stay as they are.
"""
DESIGN = f"""# Design

## Decisions

{RULE}, so the processor pays once.

The payment row is locked while the refundable amount is worked out, and the refund is stored before it is sent.

## Risks

The processor can be down for an hour. Refunds then wait in the queue, and merchants see them as pending.
"""
SPEC = f"""# Refunds

## Requirements

{REQUIREMENT}.

A merchant SHALL see the state of each refund, and the reason for any that the processor declined.
"""
TASKS = f"""# Tasks

- [ ] 1.1 Add the refunds table
- [ ] 1.2 Add the endpoint and the worker
- [ ] 1.3 {WRONG_TASK}
"""
MENDED_TASKS = TASKS.replace(WRONG_TASK, RIGHT_TASK)


def inside(folder, files):
    return {f"{folder}/{name}": text for name, text in files.items()}


OPENSPEC = inside(
    CHANGE, {"proposal.md": PROPOSAL, "design.md": DESIGN, "specs/refunds/spec.md": SPEC, "tasks.md": TASKS}
)
SPEC_KIT = inside(FEATURE, {"plan.md": DESIGN, "spec.md": SPEC, "research.md": PROPOSAL, "tasks.md": TASKS})
KIRO = inside(".kiro/specs/refunds", {"design.md": DESIGN, "requirements.md": SPEC, "tasks.md": TASKS})
