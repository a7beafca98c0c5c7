import * as z from "zod";

// What the supervisor and the program in the sandbox say to each other.

/** From the sandbox's home. It holds all that was installed, and is cached with setup. */
export const TOOLCHAINS_FOLDER = ".downbeat-toolchains";
export const ANSWER_FILE = "toolchains.json";

export interface Want {
  tool: string;
  /** As the repository wrote it, such as `20`, `>=1.22` or `lts/iron`. Absent if any will do. */
  version?: string;
  /** The file that names the version. */
  file?: string;
  /** For mise, such as Rust's `components`. */
  options?: Record<string, string>;
  /** The commands plainly use it. */
  isNeeded?: boolean;
}

export interface Order {
  wants: Want[];
  /** The project's folder, from the checkout's root. */
  project: string;
  folder: string;
  answer: string;
}

const Text = z.string().regex(/^[^\0]*$/);

export const Answer = z.object({
  /** Folders of programs, to go before all others. */
  path: z.array(Text),
  /** Null unsets a variable. */
  env: z.record(z.string().regex(/^\w+$/), Text.nullable()),
  /** One for each want. */
  tools: z.array(z.object({ isMet: z.boolean(), detail: z.string() })),
});
export type Answer = z.infer<typeof Answer>;

export function describeWant({ tool, version, file }: Want): string {
  return file === undefined ? `The commands use ${tool}` : `${file} asks for ${tool} ${version}`;
}
