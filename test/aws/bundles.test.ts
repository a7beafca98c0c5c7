import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { expect, it } from "vitest";
import { openApiDocument } from "../../functions/api/openapi.ts";
import { buildModules } from "../../scripts/bundle.js";
import { FOR_LAMBDA } from "../../scripts/lambda.js";
import { findCredentialsBy } from "../../shared/secrets/credentials.ts";
import { bundleSizes, FUNCTIONS } from "../support/bundles.ts";
import { httpServer, sendJson } from "../support/http.ts";
import { tempDir } from "../support/temp.ts";

// One `import { z } from "zod"` adds 350 KB. Only `import * as z` lets esbuild leave parts out.
it("keeps each Lambda's bundle within 1.5 MB", () => {
  const sizes = Object.entries(bundleSizes());

  expect(sizes).toHaveLength(7);
  expect(sizes.filter(([, bytes]) => bytes > 1.5e6)).toEqual([]);
});

it("can load each part that a function leaves until it is needed", () => {
  const parts = ["api", "dispatcher"].flatMap((name) =>
    readdirSync(join(FUNCTIONS, name))
      .filter((file) => file.endsWith(".js") && file !== "index.js")
      .map((file) => join(FUNCTIONS, name, file)),
  );
  const script = "for (const part of process.argv.slice(1)) await import(part);";
  const args = ["--input-type=module", "--eval", script, ...parts];
  const { status, stderr } = spawnSync(process.execPath, args, { env: {}, encoding: "utf8" });

  expect(parts.filter((part) => part.includes("web-client"))).toHaveLength(2);
  expect(status, stderr.slice(-2000)).toBe(0);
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

it("calls Gitea, and pages through GitLab, with what is left of their clients", async () => {
  const server = await httpServer(({ url }, response) => {
    if (!url.includes("page=2")) response.setHeader("link", '<http://x/?page=2>; rel="next"');
    sendJson(response, [url]);
  });
  const folder = tempDir();
  const entries = { gitea: "shared/gitea/api.ts", gitlab: "shared/gitlab/client.ts" };
  await buildModules(folder, entries, FOR_LAMBDA);
  const { GiteaApi } = await import(join(folder, "gitea.js"));
  const { Client } = await import(join(folder, "gitlab.js"));
  const call = { ports: { clock: Date }, config: { gitlab: { url: server.url } } };

  const { repos, repo } = new GiteaApi({ url: server.url, fullName: "a/b", token: "t" }, call);
  expect((await repos.repoListTeams(...repo)).data).toEqual(["/api/v1/repos/a/b/teams"]);
  expect(await new Client(call, "t").issueNotes.all(1, 2, { orderBy: "created_at" })).toEqual([
    "/api/v4/projects/1/issues/2/notes?order_by=created_at",
    "/api/v4/projects/1/issues/2/notes?page=2",
  ]);
});
