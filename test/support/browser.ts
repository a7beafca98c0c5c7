import { expect } from "vitest";
import { until } from "./project.ts";

/** Does as a person's browser would with the link that `downbeat github setup` prints. */
export async function followSetup(command) {
  const [link] = await until(() => /http:\/\/127\.0\.0\.1:\d+\/\?state=\w+/.exec(command.stderr));
  const page = await (await fetch(link)).text();
  const [action, manifest] = ["action", "value"].map((name) =>
    new RegExp(`${name}="([^"]*)"`)
      .exec(page)[1]
      .replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code)),
  );
  const last = await fetch(action, { method: "POST", body: new URLSearchParams({ manifest }) });
  expect(await command.ended).toMatchObject({ code: 0 });
  return { manifest: JSON.parse(manifest), lastUrl: last.url };
}
