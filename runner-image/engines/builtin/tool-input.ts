import * as z from "zod";

/** Refuses a key that the tool lacks, since the model would take it to have had its effect. */
export function toolInput<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodObject<z.core.util.Writeable<Shape>, z.core.$strict> {
  const known = Object.keys(shape).join(", ");
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? `this tool has no ${issue.keys.join(" or ")}. It takes: ${known}.`
        : undefined,
  });
}
