import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { expect, it } from "vitest";
import { openApiDocument } from "../../functions/api/openapi.ts";
import { buildModules } from "../../scripts/bundle.js";
import { FOR_LAMBDA } from "../../scripts/lambda.js";
import { GiteaApi } from "../../shared/gitea/api.ts";
import { Client } from "../../shared/gitlab/client.ts";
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

/** The adapters' clients, as they are in a Lambda. */
async function cutClients() {
  const folder = tempDir();
  const entries = { gitea: "shared/gitea/api.ts", gitlab: "shared/gitlab/client.ts" };
  await buildModules(folder, entries, FOR_LAMBDA);
  const { GiteaApi } = await import(join(folder, "gitea.js"));
  const { Client } = await import(join(folder, "gitlab.js"));
  return { GiteaApi, Client };
}

/** By `part.method`, the methods of each part of a client, with those that it inherits. */
function methodsOf(client) {
  const methods = new Map();
  for (const [name, part] of Object.entries(client)) {
    for (let at = part; at && at !== Object.prototype; at = Object.getPrototypeOf(at)) {
      for (const [key, { value }] of Object.entries(Object.getOwnPropertyDescriptors(at)))
        if (typeof value === "function" && key !== "constructor")
          methods.set(`${name}.${key}`, `${methods.get(`${name}.${key}`) ?? ""}${value}`);
    }
  }
  return methods;
}

/** The code of a service's folder, and of each file in a Lambda that imports from it. */
function usersOf(service) {
  return ["shared", "functions"]
    .flatMap((top) => readdirSync(top, { recursive: true }).map((file) => join(top, file)))
    .filter((file) => file.endsWith(".ts"))
    .map((file) => `${file}\n${readFileSync(file, "utf8")}`)
    .filter((text) => new RegExp(`(^shared|\\.\\.|\\.\\./shared)/${service}/`).test(text))
    .join();
}

it("cuts no method of a client that Downbeat calls, or that another method does", async () => {
  const call = { ports: { clock: Date }, config: { gitlab: { url: "http://127.0.0.1" } } };
  const clientsOf = ({ GiteaApi, Client }) => ({
    gitea: new GiteaApi({ url: "http://127.0.0.1", fullName: "a/b", token: "t" }, call).client,
    gitlab: new Client(call, "t"),
  });
  const whole = clientsOf({ GiteaApi, Client });

  for (const [service, client] of Object.entries(clientsOf(await cutClients()))) {
    const kept = methodsOf(client);
    const cut = [...methodsOf(whole[service]).keys()].filter((name) => !kept.has(name));
    const inner = [...kept.values()].join().match(/(this|super)(\.\w+)+\(/g) ?? [];
    const called = new Set(`${usersOf(service)}${inner}`.match(/(?<=\.)\w+(?=\()/g));

    expect(cut.length).toBeGreaterThan(50);
    expect(cut.filter((name) => called.has(name.split(".")[1]))).toEqual([]);
  }
});

it("calls Gitea, and pages through GitLab, with what is left of their clients", async () => {
  const server = await httpServer(({ url }, response) => {
    if (!url.includes("page=2")) response.setHeader("link", '<http://x/?page=2>; rel="next"');
    sendJson(response, [url]);
  });
  const { GiteaApi, Client } = await cutClients();
  const call = { ports: { clock: Date }, config: { gitlab: { url: server.url } } };

  const { repos, repo } = new GiteaApi({ url: server.url, fullName: "a/b", token: "t" }, call);
  expect((await repos.repoListTeams(...repo)).data).toEqual(["/api/v1/repos/a/b/teams"]);
  expect(await new Client(call, "t").issueNotes.all(1, 2, { orderBy: "created_at" })).toEqual([
    "/api/v4/projects/1/issues/2/notes?order_by=created_at",
    "/api/v4/projects/1/issues/2/notes?page=2",
  ]);
});
