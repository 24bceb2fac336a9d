import { transaction } from "../db";
import { post } from "../ledger/balance";

/** Credits the merchant, once Corvane has confirmed the charge. */
export function recordCapture(payment: string) {
  return transaction(async (tx) => {
    const { rows } = await tx.query(
      "UPDATE payments SET captured_at = now() WHERE id = $1 AND captured_at IS NULL RETURNING *",
      [payment],
    );
    for (const row of rows) await post(tx, row.merchant_id, Number(row.amount), payment);
  });
}
