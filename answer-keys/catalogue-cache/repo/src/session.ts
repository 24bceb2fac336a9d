import type { NextFunction, Request, Response } from "express";
import { cookie, sessions } from "@brindle/commerce";

export async function readSession(req: Request, res: Response, next: NextFunction) {
  const token = cookie(req, "sid");
  res.locals.account = token ? await sessions.accountFor(token) : undefined;
  next();
}
