"""A small plan with one flaw, and its fix."""

PATH = "docs/rfc/refunds.md"
FLAW = "retries use a fresh key"
FIX = "retries reuse the first key"
WEAK = "The tests use a fake that always approves"

REFUNDS = f"""# Refunds

## Goal

Merchants refund card payments through an API. No refund is ever paid twice,
whoever retries it, and the refunds of a payment never exceed its capture.

## Design

A worker sends each refund to the processor with an idempotency key.
After a timeout, {FLAW} and wait longer each time.

The processor remembers a key for a day. Refunds are kept in Postgres for seven
years, and the payment row is locked while the refundable amount is computed.

A daily job matches the settlement file against our records, and pages the
engineer on call about each credit that it cannot explain.

## Testing

{WEAK}.

## Rollout

Support agents use it for two weeks, then twenty merchants, then everyone.
One flag stops new refunds, and another pauses the workers.
"""
REFUNDS_FIXED = REFUNDS.replace(FLAW, FIX)


def variant(number):
    """A plan that shares its flaw with REFUNDS and is a different text."""
    return f"{REFUNDS}\nThis is proposal number {number}.\n"
