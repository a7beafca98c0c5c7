import { describe } from "vitest";
import { storeContract } from "../contracts/store.ts";
import { MemoryStore } from "./world/memory-store.ts";

describe("the simulator's store", () => storeContract(async () => new MemoryStore()));
