import { db, fetchSupplierFeed, schedule } from "@brindle/commerce";

// Copper cable and pipe follow the metal price, so a run changes up to 600 products.
schedule("15 * * * *", async () => {
  for (const { sku, currency, amount } of await fetchSupplierFeed()) {
    await db.none(
      "UPDATE list_prices SET amount = $3 WHERE sku = $1 AND currency = $2 AND amount <> $3",
      [sku, currency, amount],
    );
  }
});
