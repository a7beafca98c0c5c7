import type { Client } from "../shared/protocol/client.ts";
import type { RouteInput, RouteName } from "../shared/protocol/routes.ts";

/** What a route takes, before its defaults are filled in. */
export type Body<Name extends RouteName> = RouteInput<Name> extends { body: infer B } ? B : never;

/** Repeating a call with the same `key` makes nothing twice. */
export type Keyed<Options> = Options & { key?: string };

/** Calls on one subject. */
export abstract class Group {
  protected readonly api: Client;

  constructor(api: Client) {
    this.api = api;
  }
}
