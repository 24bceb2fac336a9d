import { Tx } from "../db";
import { available } from "./balance";

export class InsufficientFunds extends Error {}

/** Sets money aside, so that nothing else can spend it. */
export async function placeHold(tx: Tx, merchant: string, amount: number, source: string) {
  if ((await available(tx, merchant)) < amount) throw new InsufficientFunds();
  await tx.query("INSERT INTO holds VALUES ($1, $2, $3)", [source, merchant, amount]);
}

export async function releaseHold(tx: Tx, source: string) {
  await tx.query("DELETE FROM holds WHERE source_id = $1", [source]);
}
