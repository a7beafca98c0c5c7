import { randomBytes } from "node:crypto";
import { NotOk } from "./api.ts";

const LIFE_SECONDS = 43_200;
/** Slack calls it short, and gives no figure. */
const GRACE_SECONDS = 120;
const MAX_ACTIVE = 2;

/** The tokens of an app with token rotation. */
export class Rotation {
  clientId = "1111.3333";
  clientSecret = randomBytes(16).toString("hex");
  /** Whether `auth.test` says when a token expires. */
  tellsExpiry = true;
  /** By token, when it ends. */
  ends = new Map();
  refreshEnds = new Map();

  constructor(slack) {
    this.slack = slack;
    this.issue();
  }

  /** The newest pair is `slack.token` and `refreshToken`. */
  issue() {
    const fresh = () => `1-${randomBytes(24).toString("hex")}`;
    this.slack.token = `xoxe.xoxb-${fresh()}`;
    this.refreshToken = `xoxe-${fresh()}`;
    this.ends.set(this.slack.token, this.slack.seconds() + LIFE_SECONDS);
    this.refreshEnds.set(this.refreshToken, Number.POSITIVE_INFINITY);
  }

  refusalOf(token) {
    if (!this.ends.has(token)) return "invalid_auth";
    if (this.secondsLeft(token) <= 0) return "token_expired";
    return [...this.ends.keys()].slice(-MAX_ACTIVE).includes(token) ? undefined : "token_revoked";
  }

  secondsLeft(token) {
    return this.ends.get(token) - this.slack.seconds();
  }

  access({ grant_type, client_id, client_secret, refresh_token }) {
    const [now, end] = [this.slack.seconds(), this.refreshEnds.get(refresh_token) ?? 0];
    if (grant_type !== "refresh_token") throw new NotOk("invalid_grant_type");
    if (client_id !== this.clientId) throw new NotOk("invalid_client_id");
    if (client_secret !== this.clientSecret) throw new NotOk("bad_client_secret");
    if (end <= now) throw new NotOk("invalid_refresh_token");
    this.refreshEnds.set(refresh_token, Math.min(end, now + GRACE_SECONDS));
    this.issue();
    const pair = { access_token: this.slack.token, refresh_token: this.refreshToken };
    return { ...pair, token_type: "bot", expires_in: LIFE_SECONDS };
  }
}
