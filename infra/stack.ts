import { type App, CfnOutput, Stack, Tags, Validations } from "aws-cdk-lib";
import { Certificate } from "aws-cdk-lib/aws-certificatemanager";
import { Vpc } from "aws-cdk-lib/aws-ec2";
import { Repository } from "aws-cdk-lib/aws-ecr";
import { type IManagedPolicy, ManagedPolicy } from "aws-cdk-lib/aws-iam";
import { Key } from "aws-cdk-lib/aws-kms";
import { AwsSolutionsChecks } from "cdk-nag";
import { type Context, readContext } from "./context.ts";
import { Downbeat } from "./downbeat.ts";
import type { DownbeatProps } from "./props.ts";

/** The stack that `cdk deploy` makes from the app's context. */
export function defineStack(app: App): Stack {
  const { stackName = "Downbeat", tags = {}, ...context } = readContext(app.node);
  // Only a look-up needs the account, and without one the stack synthesizes offline.
  const looksUp =
    context.vpcId !== undefined || (context.zones ?? context.zoneIds?.length ?? 0) > 2;
  if (looksUp && !process.env.CDK_DEFAULT_ACCOUNT) {
    const what = context.vpcId === undefined ? "more than two zones" : "vpcId";
    throw new Error(
      `Downbeat: ${what} must be looked up in your account, and the CDK found no AWS credentials. Sign in to AWS, and try again.`,
    );
  }
  const env = looksUp
    ? { account: process.env.CDK_DEFAULT_ACCOUNT, region: process.env.CDK_DEFAULT_REGION }
    : undefined;
  const stack = new Stack(app, stackName, {
    env,
    description: "Downbeat: an org of coding agents",
  });
  const org = new Downbeat(stack, "Org", propsFrom(stack, context));
  for (const [key, value] of Object.entries(tags)) Tags.of(org).add(key, value);
  for (const [id, value] of Object.entries(outputsOf(org, context))) {
    if (value !== undefined) new CfnOutput(stack, id, { value });
  }
  Validations.of(app).addPlugins(new AwsSolutionsChecks(app));
  return stack;
}

function propsFrom(stack: Stack, context: Context): DownbeatProps {
  const { vpcId, runnerImage, logRetentionDays, domainName, certificateArn, ...others } = context;
  const { kmsKeyArn, permissionsBoundary, ...props } = others;
  const [name, tag = ""] = runnerImage?.split(":") ?? [];
  const policy = (text: string): IManagedPolicy =>
    text.startsWith("arn:")
      ? ManagedPolicy.fromManagedPolicyArn(stack, "Boundary", text)
      : ManagedPolicy.fromManagedPolicyName(stack, "Boundary", text);
  return {
    ...props,
    logRetention: logRetentionDays,
    ...(vpcId && { vpc: Vpc.fromLookup(stack, "Vpc", { vpcId }) }),
    ...(name && {
      runnerImage: { repository: Repository.fromRepositoryName(stack, "Images", name), tag },
    }),
    ...(domainName &&
      certificateArn && {
        domain: {
          name: domainName,
          certificate: Certificate.fromCertificateArn(stack, "Certificate", certificateArn),
        },
      }),
    ...(kmsKeyArn && { encryptionKey: Key.fromKeyArn(stack, "Key", kmsKeyArn) }),
    ...(permissionsBoundary && { permissionsBoundary: policy(permissionsBoundary) }),
  };
}

function outputsOf(org: Downbeat, { network }: Context): Record<string, string | undefined> {
  return {
    ApiUrl: org.apiUrl,
    AdminTokenSecret: org.adminToken.secretArn,
    TableName: org.table.tableName,
    BucketName: org.bucket.bucketName,
    DnsQueryLog: org.dnsQueryLog,
    DomainTarget: org.domainTarget,
    EgressAddress: org.egressAddress,
    Step1Login: `downbeat login ${org.apiUrl} --secret ${org.adminToken.secretArn}`,
    Step2AddRepository:
      "downbeat secret set GIT_TOKEN && downbeat repo add <https-url> --token ref:secret/GIT_TOKEN",
    Step3AllowHosts: network === "open" ? undefined : "downbeat doctor --allow-hosts --no-trial",
    Step4EnableModels:
      "Once for each account, try Claude Opus, Sonnet and Haiku in the Bedrock console. See docs/deploying.md",
    Step5Check: "downbeat doctor",
    Step6ConnectGitHub: "downbeat github setup --org <organization>",
  };
}
