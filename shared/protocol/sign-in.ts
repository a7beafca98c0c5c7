import * as z from "zod";
import { Scope } from "./people.ts";
import { closedObject } from "./validation.ts";
import { SecretRef } from "./variables.ts";

/** The dashboard's page to which the provider sends a browser back. */
export const SIGN_IN_PATH = "/sign-in";

/** Where a sign-in began. Its `state` starts with this, which tells that page what to do. */
export const SignInClient = z.enum(["dashboard", "terminal"]);
export type SignInClient = z.infer<typeof SignInClient>;

const Issuer = z
  .url({
    protocol: /^https?$/,
    error: "give the provider's issuer, such as https://acme.okta.com",
    abort: true,
  })
  .refine((url) => {
    const { protocol, hostname, username, password, search, hash } = new URL(url);
    const isSafe = protocol === "https:" || ["127.0.0.1", "localhost"].includes(hostname);
    return isSafe && username + password + search + hash === "";
  }, "use https://, with no credential or query in the address")
  // Given that address, the client would not compare the issuer with the one that answers.
  .refine((url) => !url.includes("/.well-known/"), "leave out /.well-known/ and what follows it");

/** Only ASCII, since another character can become one of its letters in lower case. */
export const Email = z
  .string()
  .trim()
  .max(100)
  .regex(/^[\w.'+=#-]+@[A-Za-z\d.-]+$/, "give one whole address, such as pat@example.com")
  .toLowerCase();

function byScope(member: z.ZodString) {
  const members = z.array(member).max(1000).default([]);
  return closedObject({ viewer: members, operator: members, admin: members }).prefault({});
}

export const SignInSettings = closedObject({
  issuer: Issuer,
  clientId: z.string().trim().min(1).max(300),
  clientSecret: SecretRef.optional(),
  groups: byScope(z.string().min(1).max(300)),
  emails: byScope(Email),
  groupsClaim: z.string().min(1).max(300).default("groups"),
  extraScopes: z
    .array(z.string().regex(/^[!#-[\]-~]{1,200}$/, "give one OAuth scope, such as groups"))
    .max(20)
    .default([]),
  trustEmails: z.boolean().default(false).describe("Take an address that has no `email_verified`"),
  hours: z.number().min(0.25).max(720).default(12),
});
export type SignInSettings = z.infer<typeof SignInSettings>;

/** The widest scope that the settings give to this address or to one of these groups. */
export function scopeOf(
  settings: SignInSettings,
  { email, groups }: { email: string; groups: string[] },
): Scope | undefined {
  return Scope.options.findLast(
    (scope) =>
      settings.emails[scope].includes(email) ||
      settings.groups[scope].some((group) => groups.includes(group)),
  );
}
