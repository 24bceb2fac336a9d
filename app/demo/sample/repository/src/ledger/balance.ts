import { Tx } from "../db";

/** What a merchant may spend or be paid. Locks the merchant until the transaction ends. */
export async function available(tx: Tx, merchant: string): Promise<number> {
  await tx.query("SELECT 1 FROM merchants WHERE id = $1 FOR UPDATE", [merchant]);
  const entries = await tx.query("SELECT sum(amount) FROM entries WHERE merchant_id = $1", [merchant]);
  const held = await tx.query("SELECT sum(amount) FROM holds WHERE merchant_id = $1", [merchant]);
  return Number(entries.rows[0].sum) - Number(held.rows[0].sum);
}

export async function post(tx: Tx, merchant: string, amount: number, source: string) {
  await tx.query("INSERT INTO entries VALUES (DEFAULT, $1, $2, $3)", [merchant, amount, source]);
}
