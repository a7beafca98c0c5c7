import { GetSecretValueCommand, SecretsManagerClient } from "@aws-sdk/client-secrets-manager";
import { expect } from "vitest";
import { createClient } from "../../../shared/protocol/client.ts";
import { serveRemote } from "../git-server.ts";
import { Project } from "../project.ts";

export const GIT_TOKEN = "canary-git-token-5521";

async function adminToken({ moto, functions }) {
  const SecretId = functions.api.env.DOWNBEAT_ADMIN_SECRET;
  const secret = await new SecretsManagerClient(moto.aws).send(
    new GetSecretValueCommand({ SecretId }),
  );
  return secret.SecretString;
}

export async function adminClient(cloud) {
  return createClient({ url: cloud.api.url, token: await adminToken(cloud) });
}

/** As the stack's outputs say, which takes a process of its own. */
export async function logIn(cloud, project) {
  const aws = {
    AWS_ENDPOINT_URL: cloud.moto.aws.endpoint,
    AWS_ACCESS_KEY_ID: "dummy",
    AWS_SECRET_ACCESS_KEY: "dummy",
  };
  const [, ...login] = cloud.template.Outputs.Step1Login.Value.split(" ");
  // The SDK keeps what it reads of a home for as long as its process lives.
  expect(await project.start(login, { env: aws }).ended).toMatchObject({ code: 0 });
}

/** Logs in as the first admin, stores a token, and registers a remote. */
export async function joinOrg(cloud, files) {
  const project = new Project(files);
  const remote = await serveRemote(project, GIT_TOKEN);
  const steps = [
    [["login", cloud.api.url], { input: `${await adminToken(cloud)}\n` }],
    [["secret", "set", "GIT_TOKEN"], { input: `${GIT_TOKEN}\n` }],
    [["config", "set", "provider.baseUrl", cloud.endpoint.url]],
    [["repo", "add", remote.url, "--token", "ref:secret/GIT_TOKEN"]],
  ];
  for (const step of steps) expect(await project.run(...step)).toMatchObject({ code: 0 });

  const configure = async (settings) => {
    project.write({ "../settings.json": JSON.stringify(settings) });
    expect(await project.cli("config", "apply", "../settings.json")).toMatchObject({ code: 0 });
  };
  const start = (...flags) =>
    project.start(["run", "Build it", "--repo", remote.name, "--json", ...flags]);
  return { project, remote, configure, start };
}
