import type { AuthTestResponse, UsersInfoResponse, WebClient } from "@slack/web-api";
import type { Account } from "../kernel/core/tracker.ts";
import { readCommand } from "../markup/read-command.ts";
import { clip } from "../protocol/text.ts";
import { unlessError } from "./refusals.ts";

const MENTION = /<@(\w+)>/g;
const QUOTED = /```.*?```|`[^`\n]*`|^>>>.*|^>[^\n]*/gms;
/** Each name costs a request. */
const MAX_NAMES = 30;

type User = NonNullable<UsersInfoResponse["user"]>;

/** Who is who in the workspace, for the length of one call. */
export class People {
  private readonly api: WebClient;
  private readonly us: AuthTestResponse;
  private readonly members = new Map<string, Promise<User | undefined>>();

  constructor(api: WebClient, us: AuthTestResponse) {
    this.api = api;
    this.us = us;
  }

  async account(id: string): Promise<Account> {
    const member = await this.member(id);
    const email = member?.is_email_confirmed === false ? undefined : member?.profile?.email;
    return email ? { email } : {};
  }

  /** A mention of the app anywhere outside quotes and code makes the whole text a request. */
  commandIn(text: string): string | undefined {
    const mention = `<@${this.us.user_id}>`;
    const command = readCommand(text);
    const request = command ?? text;
    if (!request.replace(QUOTED, "").includes(mention)) return command;
    return request.replace(new RegExp(`^\\s*${mention}[:,]?|${mention}\\s*$`, "g"), "").trim();
  }

  /** An outsider's name could say anything to an agent, so they keep their id. */
  async withNames(text: string): Promise<string> {
    const names = new Map([[this.us.user_id, this.us.user]]);
    for (const [, id = ""] of text.matchAll(MENTION)) {
      if (names.has(id) || (this.members.size >= MAX_NAMES && !this.members.has(id))) continue;
      const { profile } = (await this.member(id)) ?? {};
      names.set(id, profile?.display_name || profile?.real_name);
    }
    return text.replace(MENTION, (_, id) => `@${clip(names.get(id) || id, 80)}`);
  }

  private member(id: string): Promise<User | undefined> {
    const found =
      this.members.get(id) ??
      this.api.users
        .info({ user: id })
        .catch(unlessError("user_not_found", "user_not_visible"))
        .then((answer) => (answer?.user && this.isMember(answer.user) ? answer.user : undefined));
    this.members.set(id, found);
    return found;
  }

  /** The owner of another workspace can give its people any address. */
  private isMember(user: User): boolean {
    const { team_id, enterprise_id } = this.us;
    const isInOrg = enterprise_id && user.enterprise_user?.enterprise_id === enterprise_id;
    const isGuest = user.is_restricted || user.is_ultra_restricted || user.is_stranger;
    return (
      Boolean(user.team_id === team_id || isInOrg) && !isGuest && !user.is_bot && !user.deleted
    );
  }
}
