import { ArnFormat, Names, Stack } from "aws-cdk-lib";
import type { IKey } from "aws-cdk-lib/aws-kms";
import { Secret } from "aws-cdk-lib/aws-secretsmanager";
import { Construct } from "constructs";
import { RENEWED_SECRETS } from "../shared/protocol/services.ts";
import type { DownbeatFunction } from "./function.ts";
import { allow, allowAny, except } from "./policy.ts";

const WRITE_ACTIONS = ["CreateSecret", "PutSecretValue", "DeleteSecret", "RestoreSecret"];

export function randomSecret(
  scope: Construct,
  id: string,
  description: string,
  encryptionKey: IKey | undefined,
): Secret {
  const secret = new Secret(scope, id, {
    description,
    encryptionKey,
    generateSecretString: { excludePunctuation: true, passwordLength: 48 },
  });
  except(
    secret,
    "SMG4",
    "A timed rotation would lock people out, or cut running beats off. The manual says how to change it.",
  );
  return secret;
}

/** The first admin token, and the place for what `downbeat secret set` stores. */
export class Secrets extends Construct {
  readonly adminToken: Secret;
  private readonly key: IKey | undefined;
  private readonly prefix = `downbeat/${Names.uniqueResourceName(this, { maxLength: 200 })}/`;

  constructor(scope: Construct, id: string, key: IKey | undefined) {
    super(scope, id);
    this.key = key;
    this.adminToken = randomSecret(
      this,
      "AdminToken",
      "The first admin token of a Downbeat org",
      key,
    );
  }

  grantRead(reader: DownbeatFunction): void {
    this.grantStored(reader, ["GetSecretValue"]);
    reader.setVariables({ DOWNBEAT_SECRET_PREFIX: this.prefix });
  }

  grantManage(manager: DownbeatFunction): void {
    this.grantStored(manager, WRITE_ACTIONS);
    allow(manager.role, ["secretsmanager:GetSecretValue"], [this.adminToken.secretArn]);
    manager.setVariables({ DOWNBEAT_ADMIN_SECRET: this.adminToken.secretArn });
    if (this.key !== undefined) manager.setVariables({ DOWNBEAT_SECRET_KEY: this.key.keyArn });
  }

  /** It can replace the tokens that are renewed, and make no secret. */
  grantRenewal(renewer: DownbeatFunction): void {
    this.grantStored(renewer, ["PutSecretValue", "RestoreSecret"], Object.values(RENEWED_SECRETS));
  }

  private grantStored({ role }: DownbeatFunction, actions: string[], starts = [""]): void {
    const stored = starts.map((start) =>
      Stack.of(this).formatArn({
        service: "secretsmanager",
        resource: "secret",
        resourceName: `${this.prefix}${start}*`,
        arnFormat: ArnFormat.COLON_RESOURCE_NAME,
      }),
    );
    const named = actions.map((action) => `secretsmanager:${action}`);
    allowAny(role, "People name these secrets. The prefix is this org's own.", named, stored);
  }
}
