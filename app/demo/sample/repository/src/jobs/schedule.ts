import { schedule } from "node-cron";
import { startPayouts } from "../payouts/daily";
import { clearStaleRows } from "./cleanup";

schedule("0 3 * * *", clearStaleRows);
schedule("0 6 * * *", startPayouts);
