import { describe, expect, it } from "vitest";
import { CLIENT_SECRET, newKey, startProvider } from "../support/identity-provider.ts";
import { rowsOf } from "../support/stored-ledger.ts";
import { testOrg } from "../support/test-org.ts";

async function orgWithSignIn(settings = {}, options = {}) {
  const idp = await startProvider("http://127.0.0.1", options);
  const org = await testOrg({ signIn: { ...idp.settings, ...settings } });
  await org.ports.secrets.put("OIDC", CLIENT_SECRET);
  const stranger = org.client();
  const begin = async (account) => {
    const { url, verifier } = await stranger.startSignIn({ body: { client: "dashboard" } });
    return { verifier, answer: await idp.visit(url, account) };
  };
  const finish = (body) => stranger.finishSignIn({ body });
  const signIn = async (account) => await finish(await begin(account));
  const enter = async (account) => org.client((await signIn(account)).token);
  const configure = (signIn) => org.api.patchConfig({ body: { signIn } });
  return { org, idp, stranger, begin, finish, signIn, enter, configure };
}

describe("who is admitted", () => {
  it("is whoever has a listed group or address, with the widest scope that they have", async () => {
    const { org, enter, signIn } = await orgWithSignIn({
      groups: { viewer: ["chess"], operator: ["engineers"] },
    });
    expect(await (await enter("pat")).me({})).toEqual({
      name: "pat@example.com",
      scope: "operator",
    });
    expect(await (await enter("ann")).me({})).toEqual({ name: "ann@example.com", scope: "admin" });
    const before = rowsOf(org);
    await expect(signIn("eve")).rejects.toThrow("eve@example.com has no access");
    await expect(signIn("nobody")).rejects.toThrow("access_denied");
    expect(rowsOf(org)).toEqual(before);
    expect(await org.told("person.signed_in")).toHaveLength(2);
  });

  it.each([
    [
      "in the ID token",
      {},
      {
        conformIdTokenClaims: false,
        features: { devInteractions: { enabled: false }, userinfo: { enabled: false } },
      },
    ],
    [
      "to a client with no secret",
      { clientSecret: null },
      { client: { token_endpoint_auth_method: "none" } },
    ],
    ["only for Basic credentials", {}, { clientAuthMethods: ["client_secret_basic"] }],
  ])("is read from a provider that gives claims %s", async (_, settings, options) => {
    const { signIn } = await orgWithSignIn(settings, options);
    expect(await signIn("pat")).toMatchObject({ scope: "operator" });
  });

  it("has a verified address", async () => {
    const { idp, signIn, configure } = await orgWithSignIn();
    const as = (claims) => {
      idp.accounts.ann = { email: "ann@example.com", ...claims };
      return signIn("ann");
    };
    await expect(as({})).rejects.toThrow("did not say that your e-mail address is verified");
    await expect(as({ email: undefined })).rejects.toThrow("gave no e-mail address");
    // In lower case, the Kelvin sign is a k.
    await expect(as({ email: "\u212aim@example.com", email_verified: true })).rejects.toThrow(
      "ASCII",
    );
    expect(await as({ email_verified: "true" })).toMatchObject({ scope: "admin" });
    expect(await as({ xms_edov: true })).toMatchObject({ scope: "admin" });
    await configure({ trustEmails: true });
    expect(await as({})).toMatchObject({ scope: "admin" });
    for (const email_verified of [false, "false"])
      await expect(as({ email_verified })).rejects.toThrow("is not verified");
  });

  it("follows the settings while they are signed in", async () => {
    const { enter, configure } = await orgWithSignIn();
    const [pat, ann] = [await enter("pat"), await enter("ann")];
    await configure({ groups: { operator: [], viewer: ["engineers"] } });
    expect(await pat.me({})).toMatchObject({ scope: "viewer" });
    await configure({ groups: null });
    await expect(pat.me({})).rejects.toThrow("no longer admits pat@example.com");
    await configure({ issuer: "http://127.0.0.1:1" });
    await expect(ann.me({})).rejects.toThrow("no longer admits");
  });

  it("is not a removed person, even under a new address", async () => {
    const { org, idp, enter, signIn } = await orgWithSignIn();
    const pat = await enter("pat");
    await org.api.removePerson({ body: { name: "PAT@example.com" } });
    await expect(pat.me({})).rejects.toMatchObject({ status: 401 });
    await expect(signIn("pat")).rejects.toThrow("was removed");
    idp.accounts.pat.email = "patricia@example.com";
    await expect(signIn("pat")).rejects.toThrow("pat@example.com was removed");

    await org.api.restorePerson({ body: { name: "pat@example.com" } });
    expect(await (await enter("pat")).me({})).toMatchObject({ name: "pat@example.com" });
    await expect(pat.me({})).rejects.toMatchObject({ status: 401 });
  });

  it("cannot take over another person by a change of address", async () => {
    const { idp, signIn } = await orgWithSignIn();
    for (const account of ["pat", "ann"]) await signIn(account);
    idp.accounts.pat.email = "ann@example.com";
    await expect(signIn("pat")).rejects.toThrow("is another person's here");
  });
});

describe("the provider's answer", () => {
  it.each([
    ["for another audience", { claims: { aud: "other" } }, '"aud"'],
    ["that has expired", { claims: { exp: 1000 } }, '"exp"'],
    ["from another issuer", { claims: { iss: "http://127.0.0.1:1" } }, '"iss"'],
    ["of another sign-in", { claims: { nonce: "other" } }, '"nonce"'],
    ["with a false signature", { key: newKey("first") }, "signature verification failed"],
  ])("is refused with an ID token %s", async (_, fault, reason) => {
    const { org, idp, signIn } = await orgWithSignIn();
    idp.fault = fault;
    await expect(signIn("pat")).rejects.toThrow(reason);
    expect(await org.list("listTokens")).toEqual([]);
  });

  it("is taken under a new key at once, and no longer under the old", async () => {
    const { idp, signIn } = await orgWithSignIn();
    const old = newKey("old");
    idp.useKey(old);
    await signIn("pat");
    idp.useKey(newKey("new"));
    expect(await signIn("pat")).toMatchObject({ scope: "operator" });
    idp.fault = { key: old };
    await expect(signIn("pat")).rejects.toThrow("no applicable keys");
  });

  it("works once", async () => {
    const { begin, finish } = await orgWithSignIn();
    const begun = await begin("pat");
    await finish(begun);
    await expect(finish(begun)).rejects.toThrow("invalid_grant");
  });

  it("works only for whoever began that sign-in", async () => {
    const { begin, finish } = await orgWithSignIn();
    const [pats, anns] = [await begin("pat"), await begin("ann")];
    await expect(finish({ ...pats, answer: anns.answer })).rejects.toThrow(
      "not the answer to this",
    );
    const mixed = new URLSearchParams(pats.answer);
    mixed.set("code", new URLSearchParams(anns.answer).get("code"));
    await expect(finish({ ...pats, answer: String(mixed) })).rejects.toThrow("invalid_grant");
  });
});

describe("a sign-in", () => {
  it("expires, and its row goes with a later one", async () => {
    const { org, enter, signIn } = await orgWithSignIn({ hours: 1 });
    const pat = await enter("pat");
    org.ports.clock.advance(3_600_000);
    await expect(pat.me({})).rejects.toThrow("Sign in again");
    const { id } = await signIn("ann");
    expect(await org.list("listTokens")).toMatchObject([{ id, signedIn: true }]);
  });

  it("ends with a sign-out, which leaves an admin's token alone", async () => {
    const { org, stranger, signIn } = await orgWithSignIn();
    const made = await org.api.createToken({ body: { name: "ci", scope: "viewer" } });
    for (const { token } of [made, await signIn("pat")])
      await stranger.signOut({ body: { token } });
    expect(await org.list("listTokens")).toMatchObject([{ id: made.id }]);
  });

  it("makes no second person of a requester who has a token too", async () => {
    const { org, enter } = await orgWithSignIn();
    const goal = await org.single({ gates: ["risk"] });
    await org.passAll();
    const [pat, ann] = [await enter("pat"), await enter("ann")];
    await expect(org.decide(goal, "approve", undefined, pat)).rejects.toThrow("nothing shows that");
    await org.api.linkPerson({ body: { name: "owner", accounts: ["pat@example.com"] } });
    await expect(org.decide(goal, "approve", undefined, pat)).rejects.toThrow("You requested this");
    expect(await org.decide(goal, "approve", undefined, ann)).toMatchObject({
      decider: "ann@example.com",
    });
  });
});

describe("the settings", () => {
  it.each([
    [{ issuer: "http://idp.example.com" }, "use https://"],
    [{ issuer: "https://idp.example.com/.well-known/openid-configuration" }, "leave out"],
    [{ clientSecret: "hunter2" }, "give a reference"],
    [{ emails: { admin: ["*@example.com"] } }, "one whole address"],
  ])("refuse %j", async (signIn, reason) => {
    const given = { issuer: "https://idp.example.com", clientId: "downbeat", ...signIn };
    await expect(testOrg({ signIn: given })).rejects.toThrow(reason);
  });

  it("are checked by the doctor", async () => {
    const { org, idp, configure } = await orgWithSignIn();
    const check = async () => {
      const { status, detail } = (await org.list("checks")).find(({ name }) => name === "sign-in");
      return `${status}: ${detail}`;
    };
    expect(await check()).toMatch(/^ok/);
    await org.ports.secrets.put("OIDC", "wrong");
    expect(await check()).toMatch(/^failed.*invalid_client.*signIn.clientSecret/);
    await configure({ groups: null, emails: null });
    expect(await check()).toMatch(/^failed: Nobody is admitted/);
    await configure({ issuer: `${idp.url}/other` });
    expect(await check()).toMatch(/^failed.*answered 404.*signIn.issuer/);
    await org.ports.secrets.remove("OIDC");
    expect(await check()).toMatch(/^failed.*ref:secret\/OIDC, which is not set/);
  });
});
