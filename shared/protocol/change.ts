import * as z from "zod";

export const MAX_LEFT_OUT = 20;
export const MAX_LEFT_OUT_CHARACTERS = 200;

/** Something that an author left in its checkout, and that is no part of its change. */
export const LeftOut = z
  .object({
    path: z.string().describe("A file, a folder, or a ref of the checkout"),
    why: z.string(),
    files: z.number().optional().describe("For a folder, how many"),
  })
  .meta({ id: "LeftOut" });
export type LeftOut = z.infer<typeof LeftOut>;

export function describeLeftOut({ path, why, files }: LeftOut): string {
  return `${path} (${files === undefined ? "" : `${files} files, `}${why})`;
}

/** The text of a user's own git files, which a commit may not carry. */
export const OwnGitFiles = z.object({
  ignore: z.string().describe("The global ignore file, and then `info/exclude`"),
  globalAttributes: z.string(),
  infoAttributes: z.string(),
  workTreeAttributes: z
    .record(z.string(), z.string())
    .describe("By path, each `.gitattributes` as it is on disk, committed or not"),
});
export type OwnGitFiles = z.infer<typeof OwnGitFiles>;

/** Ends the part of a file that a diff has room for. */
export const FILE_CUT = "[The rest of this file is left out.]\n";
