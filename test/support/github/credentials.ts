import { randomBytes, verify } from "node:crypto";
import { Refusal } from "./refusal.ts";

const HOUR_MS = 3_600_000;

export function may({ permissions }, name, level) {
  return permissions[name] === "write" || permissions[name] === level;
}

export class Credentials {
  /** What each token stands for. Deleting one revokes it. */
  tokens = new Map();

  constructor(github) {
    this.github = github;
  }

  issuePlain(login, permissions) {
    const token = `github_pat_${randomBytes(41).toString("hex")}`;
    this.tokens.set(token, { login, permissions, until: Infinity, sees: () => true });
    return token;
  }

  issue(installation, { repositories: names, repository_ids: ids, permissions }) {
    const { app, clock, repositories } = this.github;
    const granted = repositories.filter((one) => one.installation === installation);
    const only = (ids ?? names)?.map((key) =>
      granted.find(({ id, name }) => key === (ids ? id : name)),
    );
    if (only?.includes(undefined)) {
      const message =
        "There is at least one repository that does not exist or is not accessible to the parent installation.";
      throw new Refusal(422, message);
    }
    if (Object.entries(permissions ?? {}).some(([name, level]) => !may(app, name, level)))
      throw new Refusal(422, "The permissions requested are not granted to this installation.");

    const parts = [27, 288, 64].map((bytes) => randomBytes(bytes).toString("base64url"));
    const token = `ghs_${app.id}_${parts.join(".")}`;
    const holder = {
      login: `${app.slug}[bot]`,
      permissions: { metadata: "read", ...(permissions ?? app.permissions) },
      until: clock.now() + HOUR_MS,
      sees: (one) => one.installation === installation && (only?.includes(one) ?? true),
    };
    this.tokens.set(token, holder);
    return { token, expires_at: this.github.time(holder.until), permissions: holder.permissions };
  }

  holderOf(token) {
    const holder = this.tokens.get(token);
    return holder?.until > this.github.clock.now() ? holder : undefined;
  }

  requireToken(authorization = "") {
    const holder = this.holderOf(authorization.replace(/^(token|bearer) /i, ""));
    if (holder === undefined) throw new Refusal(401, "Bad credentials");
    return holder;
  }

  /** By the real time, since that is what Octokit signs with. */
  requireApp(authorization = "") {
    const { app } = this.github;
    const [, signed, claims, signature] =
      /^bearer ([\w-]+\.([\w-]+))\.([\w-]+)$/i.exec(authorization) ?? [];
    const isSigned =
      app &&
      signed &&
      verify("sha256", Buffer.from(signed), app.publicKey, Buffer.from(signature, "base64url"));
    const { iss, iat, exp } = isSigned ? JSON.parse(Buffer.from(claims, "base64url")) : {};
    const now = Date.now() / 1000;
    if (!(Number(iss) === app?.id && iat <= now && exp > now && exp <= now + 600))
      throw new Refusal(401, "A JSON web token could not be decoded");
  }
}
