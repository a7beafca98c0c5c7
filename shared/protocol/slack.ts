import * as z from "zod";
import { serviceUrl, TrackerSettings } from "./services.ts";
import { closedObject } from "./validation.ts";
import { SecretRef } from "./variables.ts";

export const SLACK = { name: "slack", title: "Slack" };

export const SlackSettings = closedObject({
  apiUrl: serviceUrl("https://slack.com/api").default("https://slack.com/api"),
  signingSecret: SecretRef.optional(),
  token: SecretRef.optional().describe("The app's bot token"),
  refreshToken: SecretRef.optional().describe("For an app with token rotation"),
  clientId: z.string().trim().min(1).max(200).optional(),
  clientSecret: SecretRef.optional(),
  ...TrackerSettings.shape,
});
export type SlackSettings = z.infer<typeof SlackSettings>;
