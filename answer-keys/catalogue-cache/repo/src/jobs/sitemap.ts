import { db, publishSitemap, schedule } from "@brindle/commerce";

schedule("40 3 * * *", async () => {
  const products = await db.any("SELECT sku FROM products WHERE published ORDER BY sku");
  await publishSitemap(products.map(({ sku }) => `/p/${encodeURIComponent(sku)}`));
});
