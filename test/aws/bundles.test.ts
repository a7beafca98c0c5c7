import { readdirSync } from "node:fs";
import { join } from "node:path";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { expect, it } from "vitest";
import { openApiDocument } from "../../functions/api/openapi.ts";
import { findCredentialsBy } from "../../shared/secrets/credentials.ts";
import { bundleSizes, FUNCTIONS } from "../support/bundles.ts";

// One `import { z } from "zod"` adds 350 KB. Only `import * as z` lets esbuild leave parts out.
it("keeps each Lambda's bundle within 1.5 MB", () => {
  const sizes = Object.entries(bundleSizes());

  expect(sizes).toHaveLength(7);
  expect(sizes.filter(([, bytes]) => bytes > 1.5e6)).toEqual([]);
});

function chunkOfApi(name) {
  const folder = join(FUNCTIONS, "api");
  const file = readdirSync(folder).find((one) => one.startsWith(`${name}-`));
  return import(join(folder, file));
}

it("serves the whole OpenAPI document from a bundle that has no descriptions", async () => {
  const built = await chunkOfApi("openapi");

  expect(built.openApiDocument()).toEqual(JSON.parse(JSON.stringify(openApiDocument())));
});

it("finds the same credentials with what is left of secretlint's rules", async () => {
  const text = `ghp_${"aB3d".repeat(9)} and postgres://app:k8Qz71mWp0@db.acme.io/app`;
  const found = findCredentialsBy((await chunkOfApi("module")).rules, text);

  expect(found).toHaveLength(2);
  expect(found).toEqual(findCredentialsBy(rules, text));
});
