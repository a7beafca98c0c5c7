import { showCall, showOutput } from "../shown.ts";

/** Prints each result directly after its call, although a vendor's calls may overlap. */
export class CallLog {
  private readonly print: (text: string) => void;
  /** The calls that have no result yet, oldest first. */
  private readonly open = new Map<string | undefined, string>();
  private last: string | undefined;

  constructor(print: (text: string) => void) {
    this.print = print;
  }

  /** A call may be announced more than once. */
  begin(id: string | undefined, tool: string, input: unknown): void {
    if (this.open.has(id)) return;
    this.open.set(id, showCall(tool, input));
    if (this.open.size === 1) this.show(id);
  }

  end(id: string | undefined, output: string, isError: boolean): void {
    if (id !== this.last) this.show(id);
    this.print(showOutput(output, isError));
    this.open.delete(id);
    this.last = undefined;
    // Of several, any may end next.
    if (this.open.size === 1) this.show([...this.open.keys()][0]);
  }

  private show(id: string | undefined): void {
    const call = this.open.get(id);
    if (call !== undefined) this.print(call);
    this.last = id;
  }
}
