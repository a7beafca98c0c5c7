import type { rules as preset } from "@secretlint/secretlint-rule-preset-recommend";
import type { SecretLintRuleContext, SecretLintSourceCode } from "@secretlint/types";

// The rules are run without secretlint's own engine, whose profiler keeps a record of every run for
// as long as the process lives.

export type Rules = typeof preset;

export interface Hit {
  service: string;
  value: string;
  start: number;
}

/**
 * A comment must not let its author's secret through. The other two find private keys, which
 * `findPrivateKeys` does.
 */
const UNUSED = ["filter-comments", "privatekey", "gcp"];
/** This option also reports the ids of accounts, users and roles, which open nothing. */
const OPTIONS = { enableIDScanRule: true };
const AWS_KEY = /^(AKIA|ASIA)\w{16}$|^[\w/+=]{40}$/;

/** What the rules of secretlint's recommended preset find. Each one that is used reports at once. */
export function runSecretlint(rules: Rules, content: string, filePath: string): Hit[] {
  const hits: Hit[] = [];
  for (const rule of rules) {
    const service = rule.meta.id.replace("@secretlint/secretlint-rule-", "");
    if (UNUSED.includes(service)) continue;
    const context = {
      // A message's first value is the secret. Its range may start at the name before that.
      createTranslator: () => (_: string, values: object) => Object.values(values)[0],
      report({ message: value, range: [from] }: { message: string; range: [number, number] }) {
        if (service !== "aws" || AWS_KEY.test(value))
          hits.push({ service, value, start: content.indexOf(value, from) });
      },
    };
    const { file } = rule.create(context as unknown as SecretLintRuleContext, OPTIONS);
    void file?.({ content, filePath } as SecretLintSourceCode);
  }
  return hits;
}
