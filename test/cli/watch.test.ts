import picocolors from "picocolors";
import stringWidth from "string-width";
import { describe, expect, it } from "vitest";
import { BoardReader } from "../../cli/watch/board.ts";
import { drawFrame } from "../../cli/watch/frame.ts";
import { busyOrg } from "../support/busy-org.ts";
import { spend } from "../support/money.ts";
import { until } from "../support/project.ts";
import { deploy, runCommand, startCommand } from "../support/terminal.ts";
import { planned, testOrg } from "../support/test-org.ts";

const GIVEN_BACK = "\x1b[?7h\x1b[?25h\x1b[?1049l";

const read = (org) => new BoardReader(org.api).read();
const draw = (board, columns = 80, rows = 24, hasColor = false) =>
  drawFrame({ place: "/app", board }, { columns, rows }, picocolors.createColors(hasColor));

describe("the board", () => {
  it("has what needs a person, the busy tasks of thirty, the beats and the spend at 80×24", async () => {
    const { org, big, gated } = await busyOrg();
    const board = await read(org);
    const screen = draw(board).join("\n");
    expect(screen).toContain(`$ downbeat approve ${gated}_a1`);
    expect(screen).toMatch(new RegExp(`${big} Move every.* 2/30 +\\$1\\.25/\\$20`));
    expect(screen).toMatch(/● \S+-3 export-command +working +dev/);
    expect(screen).toMatch(/… \d+ more: \d+ ready, 2 done/);
    expect(screen).toMatch(/Running \(3 of 4 slots\).*work +dev +1m05s/s);
    expect(screen).toContain("$0.00 of $200.00 this month  + $1.25 running");
    expect(draw(board, 170, 44).join("\n")).toMatch(/Needs a person.*Running[\s\S]*module-30/);
  });

  it("fills a screen of any size exactly, and keeps the spend on a short one", async () => {
    const board = await read((await busyOrg()).org);
    const sizes = [1, 9, 31, 80, 151].flatMap((columns) =>
      [1, 3, 12, 14, 24, 40].map((rows) => [columns, rows]),
    );
    for (const [columns, rows] of sizes) {
      const lines = draw(board, columns, rows, true);
      expect(lines).toHaveLength(rows);
      expect(lines.filter((line) => stringWidth(line) > columns)).toEqual([]);
      if (rows >= 12 && columns > 30) expect(lines.join("\n")).toContain("$200.00");
    }
  });

  it("lines up the columns after wide characters", async () => {
    const org = await testOrg();
    await org.plan([planned("解析器を書き直す"), planned("plain")]);
    const starts = draw(await read(org))
      .filter((line) => /^ {3}●/.test(line))
      .map((line) => stringWidth(line.slice(0, line.indexOf("working"))));
    expect(starts).toEqual([starts[0], starts[0]]);
  });

  it("folds a long command as a shell would take it, and shows a cap that was reached", async () => {
    const org = await testOrg();
    const goal = await org.plan([planned("a"), planned("b")], { budgetUsd: 1 });
    await (await org.claim("work", `${goal}-1`)).worked({ needsHuman: "Which grammar?" });
    const spender = await org.claim("work", `${goal}-2`);
    await spend(org, spender, 3);
    await spender.report({ kind: "failed", reason: "It was refused." });
    const board = await read(org);
    expect(draw(board).join("\n")).toMatch(/Which grammar\?.*budget raise.*at its cap/s);
    expect(draw(board, 44).join("\n")).toContain(`${goal}-1 \\\n     "<your answer>"`);
  });

  it("says how to start on an idle org, and how its last goals ended", async () => {
    const org = await testOrg();
    await org.fail(await org.single({ intent: "Upgrade Node" }));
    await org.passAll();
    expect(draw(await read(org)).join("\n")).toMatch(
      /idle.*downbeat run "<goal>".*Lately ended.*✗ \w+ Upgrade Node +failed/s,
    );
  });
});

describe("watch", () => {
  async function watching() {
    const org = await testOrg();
    const env = await deploy(org);
    const watch = startCommand(["watch"], { env, isTTY: true });
    await until(() => watch.stdout.text.includes("No goal is open"));
    return { org, watch };
  }

  it("prints the board once into a pipe, with no sequence", async () => {
    const org = await testOrg();
    await org.submit();
    const { code, stdout } = await runCommand(["watch"], { env: await deploy(org) });
    expect([code, stdout.includes("Build it"), stdout.includes("\x1b")]).toEqual([0, true, false]);
  });

  it.each([
    ["q", (watch) => watch.stdin.write("q")],
    ["Ctrl-C", (watch) => watch.stdin.write("\x03")],
    ["a signal", (watch) => watch.interrupt()],
  ])("gives the terminal back on %s", async (_, end) => {
    const { watch } = await watching();
    expect(watch.stdin.isRaw).toBe(true);
    end(watch);
    const { code, stdout } = await watch.ended;
    expect([code, stdout.endsWith(GIVEN_BACK), watch.stdin.isRaw]).toEqual([0, true, false]);
  });

  it("says that it is stale in an outage, and gives the terminal back when its token is refused", async () => {
    const { org, watch } = await watching();
    org.app = { fetch: () => new Response("Bad gateway", { status: 502 }) };
    await until(() => watch.stdout.text.includes("trying again"));
    org.app = { fetch: () => new Response("Who?", { status: 401 }) };
    const { code, stdout, stderr } = await watch.ended;
    expect([code, stdout.endsWith(GIVEN_BACK), watch.stdin.isRaw]).toEqual([2, true, false]);
    expect(stderr).toContain("401");
  });
});
