import pRetry from "p-retry";
import { ApiError, type ClientOf } from "../shared/protocol/call.ts";
import type { runnerRoutes } from "../shared/protocol/routes/runner.ts";
import { THROTTLE_PATIENCE_MS } from "../shared/protocol/runner.ts";

type RunnerApi = ClientOf<keyof typeof runnerRoutes>;

/** A runner that is told to stop retries only this long, since its successor is waiting. */
const STOPPING_MS = 2000;
const RENEWALS_PER_LEASE = 3;
/** API Gateway's own limit, and its answer when Lambda has no concurrency left. */
const THROTTLED: unknown[] = [429, 503];

/** Repeats a call that is safe to repeat, while its failures are transient. */
export function retryTransient<Reply>(
  call: () => Promise<Reply>,
  forMs: number,
  stopping: AbortSignal,
): Promise<Reply> {
  const startedAt = performance.now();
  return pRetry(call, {
    retries: Number.POSITIVE_INFINITY,
    minTimeout: 100,
    maxTimeout: 2000,
    randomize: true,
    shouldRetry({ error }) {
      if (!(error instanceof ApiError && error.isTransient)) return false;
      const patience = forMs + (THROTTLED.includes(error.status) ? THROTTLE_PATIENCE_MS : 0);
      return performance.now() - startedAt < (stopping.aborted ? STOPPING_MS : patience);
    },
  });
}

/** Keeps a lease alive, and tells the beat when to stop. */
export class Lease {
  /** Aborted when the lease is lost, or the runner is told to stop. */
  readonly signal: AbortSignal;
  private readonly api: RunnerApi;
  private readonly lengthMs: number;
  private readonly stop = new AbortController();
  private timer: NodeJS.Timeout | undefined;

  constructor(api: RunnerApi, seconds: number, stopping: AbortSignal) {
    this.api = api;
    this.lengthMs = seconds * 1000;
    this.signal = this.stop.signal;
    if (stopping.aborted) this.stop.abort(stopping.reason);
    stopping.addEventListener("abort", () => this.stop.abort(stopping.reason));
    this.renewLater();
  }

  call<Reply>(call: (api: RunnerApi) => Promise<Reply>): Promise<Reply> {
    return retryTransient(() => call(this.api), this.lengthMs, this.signal);
  }

  release(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }

  /** Renewal goes on after a stop, so that the lease lasts through the checkpoint. */
  private renewLater(): void {
    this.timer = setTimeout(() => {
      this.call((api) => api.renew({})).then(
        () => this.timer && this.renewLater(),
        (error: unknown) => this.stop.abort(error),
      );
    }, this.lengthMs / RENEWALS_PER_LEASE);
  }
}
