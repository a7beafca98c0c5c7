import type * as z from "zod";
import { Label, Rounds, serviceUrl } from "./services.ts";
import { closedObject } from "./validation.ts";
import { SecretRef } from "./variables.ts";

export const GitLabSettings = closedObject({
  url: serviceUrl("https://gitlab.example.com")
    .refine((url) => !/\/api\/v4$|[?#]/.test(url), "give the address of its pages, not of its API")
    .refine((url) => !url.endsWith(".git"), "give the server's address, not a project's")
    .default("https://gitlab.com"),
  token: SecretRef.optional().describe("For a repository that has no token of its own"),
  webhookSecret: SecretRef.optional().describe("The webhook's signing token, or its secret token"),
  label: Label,
  rounds: Rounds,
});
export type GitLabSettings = z.infer<typeof GitLabSettings>;
