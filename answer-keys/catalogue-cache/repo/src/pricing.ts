import { db } from "@brindle/commerce";

type Context = { account?: { id: string } };

export async function unitPrice(sku: string, currency: string, { account }: Context): Promise<number> {
  const agreed =
    account &&
    (await db.oneOrNone(
      "SELECT amount FROM contract_prices WHERE account_id = $1 AND sku = $2 AND currency = $3",
      [account.id, sku, currency],
    ));
  const row = agreed ?? (await db.one("SELECT amount FROM list_prices WHERE sku = $1 AND currency = $2", [sku, currency]));
  return row.amount;
}
