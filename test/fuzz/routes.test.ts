import fc from "fast-check";
import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { FORMAT } from "../../shared/ledger/format.ts";
import { Problem } from "../../shared/protocol/problem.ts";
import { ROUTES } from "../../shared/protocol/routes.ts";
import { clipMiddle } from "../../shared/protocol/text.ts";
import { runs } from "../support/fuzz/garbage.ts";
import { requestsFor } from "../support/fuzz/requests.ts";
import { OPERATIONS } from "../support/operations.ts";
import { storedOrg } from "../support/stored-ledger.ts";

const EVERYTHING = { lessons: "true", memory: "true", harness: "true" };
const AT_THE_DOOR = /^(Bad input|The request's body|No such route|There is no)|token/;
const CHANGES_TO_AN_ORG = 12;

// A setting that was made up may name any address.
beforeAll(() => vi.stubGlobal("fetch", async () => Response.json({}, { status: 404 })));
afterAll(() => vi.unstubAllGlobals());

/** What is wrong with an answer, if it is neither what the route promises nor a refusal. */
function faultIn(response, json, { name }) {
  if (response.status >= 500) return `${response.status} ${json.detail}`;
  return (response.ok ? ROUTES[name].response : Problem).safeParse(json).error?.message;
}

/** What was accepted must not break the heartbeat, the next beat or a view. */
async function goOn(org) {
  await org.deliver();
  expect((await org.tick()).errors).toEqual([]);
  for (const { kind, task } of (await org.unclaimed()).slice(-2))
    await org.claim(kind, task).catch((error) => expect(error.status ?? 400).toBeLessThan(500));
  await org.api.orgReport({});
  await org.api.exportOrg({ query: EVERYTHING });
  expect(org.errors).toEqual([]);
}

it.each(OPERATIONS)(
  "$method $path takes bad input",
  async (operation) => {
    let { org, ...about } = await storedOrg(FORMAT);
    if (operation.name === "importOrg")
      about.exported = (await org.api.exportOrg({ query: EVERYTHING })).files;
    const faults = new Map();
    const note = (fault, requests) => faults.set(clipMiddle(fault, 300), abridge(requests));
    const accepted = [];
    const settle = async () => {
      await goOn(org).catch((error) => note(`Afterwards: ${error.message}`, accepted));
      accepted.length = 0;
    };
    let isReached = false;

    for (const request of fc.sample(requestsFor(operation, about), runs(operation.body ? 24 : 6))) {
      const response = await org.app.request(request.url, request);
      const json = await response.json();
      const fault = faultIn(response, json, operation);
      if (fault !== undefined) note(fault, [request]);
      org.errors.length = 0;
      isReached ||= !AT_THE_DOOR.test(json.detail);
      if (response.ok && operation.method !== "GET") accepted.push(request);
      // A beat takes only one report.
      if (accepted.length < (operation.name === "report" ? 2 : CHANGES_TO_AN_ORG)) continue;
      await settle();
      ({ org } = await storedOrg(FORMAT));
    }
    if (accepted.length > 0) await settle();
    expect(Object.fromEntries(faults)).toEqual({});
    expect(isReached, "no request got as far as the handler").toBe(true);
  },
  0,
);

function abridge(requests) {
  const text = requests.map(({ url, body = "" }) => `${url} ${body}`).join("\n");
  return clipMiddle(text.replace(/(.{1,9}?)\1{20,}/g, "$1…"), 1500);
}
