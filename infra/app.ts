import { App, CfnOutput, Stack, Validations } from "aws-cdk-lib";
import { Vpc } from "aws-cdk-lib/aws-ec2";
import { Repository } from "aws-cdk-lib/aws-ecr";
import { AwsSolutionsChecks } from "cdk-nag";
import { describeError } from "../shared/protocol/text.ts";
import { checkContextFile, readContext } from "./context.ts";
import { Downbeat } from "./downbeat.ts";

function defineStack(app: App): void {
  const {
    stackName = "Downbeat",
    vpcId,
    runnerImage,
    logRetentionDays,
    ...props
  } = readContext(app.node);
  // Only a look-up needs the account, and without one the stack synthesizes offline.
  const looksUp = vpcId !== undefined || (props.zones ?? 0) > 2;
  const env = looksUp
    ? { account: process.env.CDK_DEFAULT_ACCOUNT, region: process.env.CDK_DEFAULT_REGION }
    : undefined;
  const stack = new Stack(app, stackName, {
    env,
    description: "Downbeat: an org of coding agents",
  });

  const [name, tag = ""] = runnerImage?.split(":") ?? [];
  const org = new Downbeat(stack, "Org", {
    ...props,
    logRetention: logRetentionDays,
    vpc: vpcId === undefined ? undefined : Vpc.fromLookup(stack, "Vpc", { vpcId }),
    runnerImage:
      name === undefined
        ? undefined
        : { repository: Repository.fromRepositoryName(stack, "Images", name), tag },
  });

  const outputs = {
    ApiUrl: org.apiUrl,
    AdminTokenSecret: org.adminToken.secretArn,
    Step1Login: `downbeat login ${org.apiUrl} --secret ${org.adminToken.secretArn}`,
    Step2AddRepository:
      "downbeat secret set GIT_TOKEN && downbeat repo add <https-url> --token ref:secret/GIT_TOKEN",
    ...(props.network !== "open" && {
      Step3AllowHosts: "downbeat doctor --allow-hosts --no-trial",
    }),
    Step4EnableModels:
      "Once for each account, try Claude Opus and Sonnet in the Bedrock console. See docs/deploying.md",
    Step5Check: "downbeat doctor",
    Step6ConnectGitHub: "downbeat github setup --org <organization>",
  };
  for (const [id, value] of Object.entries(outputs)) new CfnOutput(stack, id, { value });
}

const app = new App();
try {
  checkContextFile();
  defineStack(app);
} catch (error) {
  process.stderr.write(`${describeError(error)}\n`);
  process.exit(1);
}
Validations.of(app).addPlugins(new AwsSolutionsChecks(app));
