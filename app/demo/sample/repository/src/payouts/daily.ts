import { randomUUID } from "node:crypto";
import { db, transaction } from "../db";
import { available, post } from "../ledger/balance";
import { placeHold, releaseHold } from "../ledger/holds";

/** Promises each merchant all that is available. The bank's batch is built from these holds. */
export async function startPayouts() {
  const merchants = await db.query("SELECT id FROM merchants");
  for (const { id } of merchants.rows) {
    await transaction(async (tx) => {
      const amount = await available(tx, id);
      if (amount > 0) await placeHold(tx, id, amount, `po_${randomUUID()}`);
    });
  }
}

/** Called when the bank confirms a transfer, within the hour. */
export function finishPayout(merchant: string, amount: number, payout: string) {
  return transaction(async (tx) => {
    await releaseHold(tx, payout);
    await post(tx, merchant, -amount, payout);
  });
}
