import { db } from "../db";

/** A payout that the bank never took must not tie up the merchant's money. */
export async function clearStaleRows() {
  await db.query(`
    DELETE FROM holds
    WHERE created_at < now() - interval '24 hours'
  `);
}
