import express from "express";
import { readSession } from "./session";
import { showProduct, updateProduct } from "./products";
import { requireStaff, stockRouter, checkoutRouter } from "@brindle/commerce";

export const app = express();

app.use(express.json());
app.use(readSession);
app.use((_req, res, next) => {
  res.set("Cache-Control", "no-store");
  next();
});

app.get("/api/products/:sku", showProduct);
app.put("/admin/products/:sku", requireStaff, updateProduct);
app.use("/api/stock", stockRouter);
app.use("/api/checkout", checkoutRouter);
