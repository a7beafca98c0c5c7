import type { OutcomeOf } from "../shared/protocol/runner.ts";

/** Ends a beat that cannot run as it must, until a person has mended something. */
export class Blocked extends Error {
  readonly by: OutcomeOf<"blocked">["by"];

  constructor(by: Blocked["by"], message: string) {
    super(message);
    this.by = by;
  }
}
