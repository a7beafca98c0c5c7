import { logEntry } from "../shared/protocol/log-marks.ts";
import { MAX_LOG_CHUNKS } from "../shared/protocol/runner.ts";
import { BoundedText } from "./process/bounded-text.ts";

const FLUSH_SECONDS = 3;
const HEAD_CHARACTERS = 2_000_000;
const TAIL_CHARACTERS = 200_000;
const CHUNK_CHARACTERS = 250_000;
/** This many chunks are reserved for what is still unsent at the close, and for the tail. */
const CLOSING_CHUNKS = Math.ceil((HEAD_CHARACTERS + TAIL_CHARACTERS) / CHUNK_CHARACTERS) + 2;

type Upload = (chunk: number, text: string) => Promise<unknown>;

/** A beat's log. Its start is sent as it grows; past the limit, only its end is kept. */
export class BeatLog {
  private readonly upload: Upload;
  private readonly redact: (text: string) => string;
  private timer: NodeJS.Timeout | undefined;
  private readonly tail = new BoundedText(TAIL_CHARACTERS, 0);
  private room = HEAD_CHARACTERS;
  private unsent = "";
  private chunk = 0;
  private atLineStart = true;
  private sending: Promise<void> | undefined;

  constructor(upload: Upload, redact: (text: string) => string, seconds = FLUSH_SECONDS) {
    this.redact = redact;
    this.upload = upload;
    this.flushEvery(seconds * 1000);
  }

  /** Takes output that has already been through a masking filter. */
  write(text: string): void {
    const head = text.slice(0, this.room);
    this.unsent += head;
    this.room -= head.length;
    this.tail.add(text.slice(head.length));
    if (text !== "") this.atLineStart = text.endsWith("\n");
  }

  /** Writes a line of the supervisor's own. */
  note(text: string): void {
    this.write(`${this.atLineStart ? "" : "\n"}${logEntry("note", this.redact(text))}\n`);
  }

  async close(): Promise<void> {
    clearTimeout(this.timer);
    await this.sending;
    this.unsent += this.tail.toString();
    await this.flush();
  }

  private flushEvery(ms: number): void {
    this.timer = setTimeout(() => {
      if (this.chunk < MAX_LOG_CHUNKS - CLOSING_CHUNKS) void this.flush();
      this.flushEvery(ms);
    }, ms);
  }

  private flush(): Promise<void> {
    this.sending ??= this.sendAll().finally(() => {
      this.sending = undefined;
    });
    return this.sending;
  }

  private async sendAll(): Promise<void> {
    try {
      do {
        const text = this.unsent.slice(0, CHUNK_CHARACTERS);
        if (text === "") return;
        await this.upload(this.chunk, text);
        this.unsent = this.unsent.slice(text.length);
        this.chunk++;
      } while (this.unsent !== "");
    } catch {
      // The text stays for the next flush. A beat's result must not hang on its log.
    }
  }
}
