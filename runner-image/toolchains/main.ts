import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { resolve } from "./resolve.ts";
import type { Order } from "./want.ts";

// Runs in the sandbox, at the checkout's root.

const order = JSON.parse(process.argv[2] ?? "") as Order;
const answer = await resolve(order, { env: process.env, cwd: join(process.cwd(), order.project) });
writeFileSync(order.answer, JSON.stringify(answer));
