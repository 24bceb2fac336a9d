import type { Request, Response } from "express";
import { db, outbox, parseCurrency, parseProductEdit } from "@brindle/commerce";
import { unitPrice } from "./pricing";

export async function showProduct(req: Request, res: Response) {
  const currency = parseCurrency(req.query.currency);
  const product = await db.oneOrNone(
    "SELECT sku, title, description, images FROM products WHERE sku = $1 AND published",
    [req.params.sku],
  );
  if (!product) return res.sendStatus(404);
  res.json({ ...product, currency, price: await unitPrice(product.sku, currency, res.locals) });
}

export async function updateProduct(req: Request, res: Response) {
  const { sku } = req.params;
  const edit = parseProductEdit(req.body);
  await db.tx(async (tx) => {
    await tx.none(
      "UPDATE products SET title = $2, description = $3, images = $4, published = $5 WHERE sku = $1",
      [sku, edit.title, edit.description, edit.images, edit.published],
    );
    for (const { currency, amount } of edit.prices) {
      await tx.none("UPDATE list_prices SET amount = $3 WHERE sku = $1 AND currency = $2", [sku, currency, amount]);
    }
    await outbox.add(tx, "product.changed", { sku });
  });
  res.sendStatus(204);
}
