import {
  CreateSecretCommand,
  DeleteSecretCommand,
  GetSecretValueCommand,
  PutSecretValueCommand,
  RestoreSecretCommand,
  SecretsManagerClient,
  type SecretsManagerClientConfig,
} from "@aws-sdk/client-secrets-manager";
import type { Secrets } from "../kernel/core/ports.ts";
import { isNamed, withTimeouts } from "./client-config.ts";

const RECOVERY_DAYS = 7;
/** The second error is what a secret that awaits deletion answers. */
const ABSENT = ["ResourceNotFoundException", "InvalidRequestException"];

export class ManagedSecrets implements Secrets {
  private readonly client: SecretsManagerClient;
  private readonly prefix: string;
  private readonly keyArn: string | undefined;

  constructor(prefix: string, config: SecretsManagerClientConfig = {}, keyArn?: string) {
    this.keyArn = keyArn;
    this.prefix = prefix;
    this.client = new SecretsManagerClient(withTimeouts(config));
  }

  /** `ref:env/` resolves to nothing here, since a function's variables hold its AWS credentials. */
  async resolve(reference: string): Promise<string | undefined> {
    const name = /^ref:secret\/(.+)$/.exec(reference)?.[1];
    if (name === undefined) return undefined;
    return await this.read(this.prefix + name).catch(unlessAbsent);
  }

  /** Any secret, by its full name or its ARN. */
  async read(SecretId: string): Promise<string> {
    const { SecretString } = await this.client.send(new GetSecretValueCommand({ SecretId }));
    if (SecretString === undefined) throw new Error(`The secret ${SecretId} holds no text.`);
    return SecretString;
  }

  async put(name: string, SecretString: string): Promise<void> {
    const SecretId = this.prefix + name;
    try {
      // The secret may be awaiting deletion. Otherwise restoring it does nothing.
      await this.client.send(new RestoreSecretCommand({ SecretId }));
    } catch (error) {
      if (!isNamed(error, "ResourceNotFoundException")) throw error;
      await this.client.send(
        new CreateSecretCommand({ Name: SecretId, SecretString, KmsKeyId: this.keyArn }),
      );
      return;
    }
    await this.client.send(new PutSecretValueCommand({ SecretId, SecretString }));
  }

  /** A forced deletion runs in the background, and setting the name meanwhile would fail. */
  async remove(name: string): Promise<void> {
    const command = new DeleteSecretCommand({
      SecretId: this.prefix + name,
      RecoveryWindowInDays: RECOVERY_DAYS,
    });
    await this.client.send(command).catch(unlessAbsent);
  }
}

function unlessAbsent(error: unknown): undefined {
  if (!isNamed(error, ...ABSENT)) throw error;
  return undefined;
}
