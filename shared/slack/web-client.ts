import {
  type Logger,
  LogLevel,
  type WebAPICallResult,
  WebAPIPlatformError,
  WebAPIRequestError,
  WebClient,
} from "@slack/web-api";
import { serviceFetch } from "../connector/fetch.ts";
import { ServiceError } from "../kernel/core/connector.ts";
import { SLACK } from "../protocol/slack.ts";
import type { SlackServer } from "./client.ts";
import { refusalOf } from "./refusals.ts";

const drop = (): void => {};

/** The SDK would write to the console, which is the command's own. */
const SILENT: Logger = {
  ...{ debug: drop, info: drop, warn: drop, error: drop, setLevel: drop, setName: drop },
  getLevel: () => LogLevel.ERROR,
};

/** Every failure is a `ServiceError`. Nothing is tried again here, since a post could be doubled. */
export class SlackClient extends WebClient {
  private readonly clock: SlackServer["clock"];

  constructor({ apiUrl, token, clock, signal }: SlackServer & { token?: string }) {
    super(token, {
      slackApiUrl: apiUrl,
      fetch: serviceFetch(SLACK.title, { ports: { clock }, signal }),
      retryConfig: { retries: 0 },
      logger: SILENT,
    });
    this.clock = clock;
  }

  override async apiCall(
    method: string,
    options?: Record<string, unknown>,
  ): Promise<WebAPICallResult> {
    try {
      return await super.apiCall(method, options);
    } catch (error) {
      if (error instanceof WebAPIRequestError && error.original instanceof ServiceError)
        throw error.original;
      const answer = error instanceof WebAPIPlatformError ? error.data : {};
      throw refusalOf(method, answer, this.clock.now());
    }
  }
}
