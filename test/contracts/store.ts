import { expect, it } from "vitest";

const key = (sk, pk = "p") => ({ pk, sk });

export const put = (at, version, expected, { body = "{}", indexes = {} } = {}) => ({
  op: "put",
  key: at,
  expected,
  item: { ...at, version, format: 1, body },
  indexes,
});

const listed = (sort, partition = "list") => ({ indexes: { agenda: { partition, sort } } });

/** What every adapter of the store port must do. `open` gives an empty store. */
export function storeContract(open) {
  it("gives back what was put, and nothing for another key", async () => {
    const store = await open();
    const body = JSON.stringify({ text: "naïve 🎼 \0 '; DROP TABLE items; --" });
    expect(await store.commit([put(key("a"), "v1", undefined, { body })])).toBe("committed");
    expect(await store.get(key("a"))).toEqual({ pk: "p", sk: "a", version: "v1", format: 1, body });
    expect(await store.get(key("a", "other"))).toBeUndefined();
  });

  it("scans every row once, with its places in the indexes, page by page", async () => {
    const store = await open();
    const writes = [
      put(key("a"), "v1", undefined, listed("1")),
      put(key("b"), "v1", undefined),
      put(key("a", "q"), "v1", undefined, { indexes: { catalog: { partition: "c", sort: "2" } } }),
    ];
    await store.commit(writes);
    const first = await store.scan({ limit: 2 });
    const rest = await store.scan({ after: key(first[1].sk, first[1].pk), limit: 2 });
    expect([first.length, rest.length]).toEqual([2, 1]);
    expect([...first, ...rest]).toEqual(
      expect.arrayContaining(writes.map(({ item, indexes }) => ({ ...item, indexes }))),
    );
  });

  it.each([
    ["a put of a new row that exists", put(key("a"), "v2", undefined)],
    ["a put on a stale version", put(key("a"), "v2", "v0")],
    ["a put on a row that is gone", put(key("gone"), "v2", "v1")],
    ["a delete on a stale version", { op: "delete", key: key("a"), expected: "v0" }],
    ["a check on a stale version", { op: "check", key: key("a"), expected: "v0" }],
    ["a check for a row's absence", { op: "check", key: key("a"), expected: undefined }],
  ])("refuses %s, alone or with the rest of its commit", async (_, write) => {
    const store = await open();
    await store.commit([put(key("a"), "v1", undefined)]);
    expect(await store.commit([write])).toBe("conflict");
    expect(await store.commit([put(key("b"), "v2", undefined), write])).toBe("conflict");
    expect(await store.query({ pk: "p", prefix: "a", limit: 9 })).toMatchObject([
      { version: "v1" },
    ]);
    expect(await store.get(key("b"))).toBeUndefined();
  });

  it("puts, deletes and checks in one commit", async () => {
    const store = await open();
    await store.commit(["a", "b", "c"].map((sk) => put(key(sk), "v1", undefined)));
    const writes = [
      put(key("a"), "v2", "v1"),
      { op: "delete", key: key("b"), expected: "v1" },
      { op: "check", key: key("c"), expected: "v1" },
      { op: "check", key: key("d"), expected: undefined },
    ];
    expect(await store.commit(writes)).toBe("committed");
    const rows = await Promise.all(["a", "b", "c", "d"].map((sk) => store.get(key(sk))));
    expect(rows.map((row) => row?.version)).toEqual(["v2", undefined, "v1", undefined]);
  });

  it("takes the largest commit and the largest row", async () => {
    const store = await open();
    const writes = Array.from({ length: 99 }, (_, at) => put(key(`row#${at}`), "v1", undefined));
    const body = "x".repeat(398_000);
    expect(await store.commit([...writes, put(key("row#big"), "v1", undefined, { body })])).toBe(
      "committed",
    );
    expect(await store.query({ pk: "p", prefix: "row#", limit: 200 })).toHaveLength(100);
  });

  it("lets exactly one of many racing writers win", async () => {
    const store = await open();
    const race = (at) =>
      store.commit([
        put(key("prize"), `v${at}`, undefined),
        put(key(`own#${at}`), `v${at}`, undefined),
      ]);
    const outcomes = await Promise.all(Array.from({ length: 20 }, (_, at) => race(at)));
    expect(outcomes.filter((outcome) => outcome === "committed")).toHaveLength(1);
    const winner = `v${outcomes.indexOf("committed")}`;
    expect(await store.query({ pk: "p", prefix: "own#", limit: 99 })).toMatchObject([
      { version: winner },
    ]);
  });

  it("pages through a prefix in the order of UTF-8 bytes", async () => {
    const store = await open();
    const inside = ["t#", "t#%", "t#B", "t#_", "t#a", "t#é", "t#🎼"];
    await store.commit(
      [...inside, "s#z", "t", "T#a", "u#a"].map((sk) => put(key(sk), "v1", undefined)),
    );
    const page = async (after) =>
      (await store.query({ pk: "p", prefix: "t#", after, limit: 3 })).map(({ sk }) => sk);
    expect([await page(), await page("t#B"), await page("t#é")]).toEqual([
      inside.slice(0, 3),
      inside.slice(3, 6),
      inside.slice(6),
    ]);
    expect(await page("t#Z-is-no-row")).toEqual(inside.slice(3, 6));
  });

  it("pages through an index in both directions", async () => {
    const store = await open();
    await store.commit([
      ...["3", "1", "2"].map((sort) => put(key("row", `p${sort}`), "v1", undefined, listed(sort))),
      put(key("elsewhere"), "v1", undefined, listed("0", "another")),
      put(key("unlisted"), "v1", undefined),
    ]);
    const find = (query) => store.find({ index: "agenda", partition: "list", limit: 2, ...query });
    const sorts = async (query) => (await find(query)).map(({ sort }) => sort);
    expect(await find({ limit: 1 })).toEqual([{ key: key("row", "p1"), sort: "1" }]);
    expect([await sorts(), await sorts({ after: "2" })]).toEqual([["1", "2"], ["3"]]);
    expect(await sorts({ descending: true })).toEqual(["3", "2"]);
    expect(await sorts({ descending: true, after: "2" })).toEqual(["1"]);
    expect(await sorts({ index: "catalog" })).toEqual([]);
  });

  it("drops a row from an index when it is rewritten without an entry, or deleted", async () => {
    const store = await open();
    await store.commit(["a", "b"].map((sk) => put(key(sk), "v1", undefined, listed(sk))));
    await store.commit([put(key("a"), "v2", "v1")]);
    await store.commit([{ op: "delete", key: key("b"), expected: "v1" }]);
    expect(await store.find({ index: "agenda", partition: "list", limit: 9 })).toEqual([]);
  });
}
