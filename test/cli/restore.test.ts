import { describe, expect, it } from "vitest";
import { download } from "../../cli/backup/download.ts";
import { upload } from "../../cli/backup/upload.ts";
import { tempDir } from "../support/temp.ts";
import { planned, testOrg } from "../support/test-org.ts";

async function backupOf(org, api = org.api) {
  const folder = tempDir();
  await download(api, folder);
  return folder;
}

const restore = (org, folder, api = org.api) => upload({ api }, folder);

/** The API of an org in which something happens before each reading of the ledger. */
function meddled(org, meddle) {
  let readings = 0;
  const readRows = async (input) => {
    await meddle(++readings);
    return await org.api.readRows(input);
  };
  return { ...org.api, readRows };
}

describe("a backup through the API", () => {
  it("gives another org its work in flight, its texts and its spend, paused", async () => {
    const [old, fresh] = [await testOrg({ concurrency: 3 }), await testOrg()];
    const intent = "A goal that is long enough to be a blob. ".repeat(40);
    const goal = await old.plan([planned("a"), planned("b")], { intent });
    await old.pass("work", `${goal}-1`);
    await old.claim("work", `${goal}-2`);
    await old.api.putSecret({ params: { name: "KEY" }, body: { value: "dummy-secret" } });

    const { status, secretsToSet } = await restore(fresh, await backupOf(old));
    expect([status.paused.by, status.concurrency, secretsToSet]).toEqual(["owner", 3, ["KEY"]]);
    await fresh.wait(600);
    await fresh.expectNothingLeft();
    expect(fresh.ports.launcher.launched).toEqual([]);

    await fresh.call("unpauseOrg");
    await fresh.passAll();
    expect(await fresh.task(goal)).toMatchObject({
      status: "done",
      intent,
      tasks: [{ attempts: 1 }, { attempts: 1 }],
    });
  });

  it("reads again until the ledger holds still, but for its leases", async () => {
    const [old, fresh] = [await testOrg(), await testOrg()];
    const goal = await old.single();
    const work = await old.claim("work");
    let verify;
    const api = meddled(old, async (reading) => {
      if (reading === 2) await work.worked().then(async () => (verify = await old.claim("verify")));
      await old.wait(1);
      await verify?.api.renew({});
    });
    await restore(fresh, await backupOf(old, api));
    await fresh.call("unpauseOrg");
    expect(await fresh.running()).toEqual([`verify ${goal}`]);
  });

  it("is not made of a ledger that never does", async () => {
    const org = await testOrg();
    const api = meddled(org, () => org.submit());
    await expect(backupOf(org, api)).rejects.toThrow("Run `downbeat pause`");
  });
});

describe("a restore", () => {
  it("overwrites no org that has had a goal", async () => {
    const [old, used] = [await testOrg(), await testOrg()];
    await used.submit();
    await expect(restore(used, await backupOf(old))).rejects.toThrow(
      "goals or routines of its own",
    );
    expect((await used.api.status({})).paused).toBeUndefined();
  });

  it("that was cut short lets nothing run, and goes on with the same backup only", async () => {
    const [old, other, fresh] = [await testOrg(), await testOrg(), await testOrg()];
    const goal = await old.single();
    const folder = await backupOf(old);
    const endRestore = () => Promise.reject(new Error("The laptop's lid was shut."));
    await expect(restore(fresh, folder, { ...fresh.api, endRestore })).rejects.toThrow("lid");

    await fresh.wait(3600);
    expect((await fresh.tick()).errors[0].message).toContain("only part of a backup");
    await expect(fresh.call("unpauseOrg")).rejects.toThrow("only part of a backup");
    await expect(restore(fresh, await backupOf(other))).rejects.toThrow("the same folder");
    await old.submit();
    await expect(restore(fresh, await backupOf(old))).rejects.toThrow("the same folder");
    await restore(fresh, folder);
    await fresh.call("unpauseOrg");
    await fresh.passAll();
    expect((await fresh.task(goal)).status).toBe("done");
  });

  it("keeps the new org's address for a repository, and asks for one that was a folder", async () => {
    const [old, fresh] = [await testOrg(), await testOrg()];
    await old.call("registerRepo", undefined, { name: "shop", url: "/home/pat/shop" });
    const folder = await backupOf(old);
    await expect(restore(fresh, folder)).rejects.toThrow("repo add <address> --name shop");

    const url = "https://git.invalid/shop.git";
    await fresh.call("registerRepo", undefined, { name: "shop", url });
    await restore(fresh, folder);
    expect(await fresh.list("listRepos")).toMatchObject([{ name: "repo" }, { name: "shop", url }]);
  });

  it.each([
    [{ blobs: [{ key: "goals/../../secrets/KEY", text: "" }] }, "not the name of a blob"],
    [
      { rows: [{ pk: "a", sk: "b", version: "v", format: 99, body: "{}", indexes: {} }] },
      "format 99",
    ],
  ])("refuses what no backup of ours has: %j", async (body, problem) => {
    const org = await testOrg();
    await org.api.beginRestore({ body: { backup: "b", format: 5 } });
    await expect(org.api.restorePage({ body })).rejects.toThrow(problem);
  });
});
