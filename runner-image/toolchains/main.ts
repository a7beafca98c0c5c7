import { writeFileSync } from "node:fs";
import { resolve } from "./resolve.ts";
import type { Order } from "./want.ts";

// Runs in the sandbox, at the checkout's root.

const order = JSON.parse(process.argv[2] ?? "") as Order;
const answer = await resolve(order, { env: process.env, cwd: process.cwd() });
writeFileSync(order.answer, JSON.stringify(answer));
