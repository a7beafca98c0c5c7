import { spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DeleteMessageCommand, ReceiveMessageCommand, SQSClient } from "@aws-sdk/client-sqs";
import { startMoto } from "../moto.ts";
import { startScriptedModel } from "../scripted-model.ts";
import { node24 } from "../tools.ts";
import { AwsError, awsEndpoint, passOn } from "./aws-call.ts";
import { FakeEcs } from "./ecs.ts";
import { httpApi, sqsEvent } from "./fronts.ts";
import { isAllowed, needsOf, statementsOf } from "./iam.ts";
import { FakeLambda } from "./lambda.ts";
import { walledIn } from "./namespace.ts";
import { provision } from "./provision.ts";
import { restApi } from "./rest-api.ts";
import { FakeScheduler } from "./scheduler.ts";
import { resourcesOf, synth } from "./synth.ts";
import { ACCOUNT, REGION, resolveTemplate } from "./template.ts";

/** The heartbeat's minute, made short. */
const HEARTBEAT_MS = 1000;
/** How late a delayed message may be. One with no delay wakes the poller. */
const POLL_MS = 500;

/**
 * A deployment of the synthesized template. Its bundles, variables, policies and wiring all come
 * from there. Each call that a function makes is checked against its role, and refused if not
 * allowed.
 */
export class Cloud {
  /** Calls that were refused, and `<function> <action>` for those that were allowed. */
  denied = [];
  used = new Set();
  /** How often each queue message is delivered. */
  deliveries = 1;
  beating = false;
  /** How many of the next model calls Bedrock throttles. */
  throttles = 0;
  /** Whether a sealed network's runners are really cut off from all but the proxy. */
  walled = true;
  /** Starts a task's container. By default, as a plain process. */
  startContainer = (task) => this.startProcess(task);

  /** Given another deployment's `assembly`, it is a second stack of that template. */
  static async deploy(context, assembly) {
    const cloud = new Cloud();
    await cloud.setUp(context, assembly);
    return cloud;
  }

  async setUp(context, assembly) {
    this.folder = mkdtempSync(join(tmpdir(), "dbt-cloud-"));
    [this.moto, this.model, this.assembly] = await Promise.all([
      startMoto(),
      startScriptedModel(),
      // `synth.test.ts` runs CDK's validator, which is slow.
      assembly ?? synth(this.folder, context, { validate: false }),
    ]);
    const raw = this.assembly.template;
    const [api, gateway] = ["ApiGatewayV2::Api", "ApiGateway::RestApi"].map((type) =>
      resourcesOf(raw, type).at(-1),
    );
    this.endpoint = await awsEndpoint((call) => this.answer(call));
    this.api = await httpApi((routeKey) => this.behind(routeKey));
    this.gateway = await restApi({
      template: () => this.template,
      id: gateway.id,
      base: `/${resourcesOf(raw, "ApiGateway::Stage").at(-1).StageName}`,
      byArn: (arn) => this.byArn(arn),
    });
    const resolved = resolveTemplate(raw, {
      ...(await provision(raw, this.moto.aws)),
      [api.id]: { ApiEndpoint: this.api.url },
    });
    // A REST API's address is no attribute. The template puts it together.
    const address = `https://${gateway.id}.execute-api.${REGION}.amazonaws.com`;
    this.template = JSON.parse(JSON.stringify(resolved).replaceAll(address, this.gateway.url));

    this.functions = Object.fromEntries(
      resourcesOf(this.template, "Lambda::Function").map((resource) => {
        const code = join(this.assembly.out, `asset.${resource.Code.S3Key.replace(".zip", "")}`);
        return [
          resource.Environment.Variables.POWERTOOLS_SERVICE_NAME,
          new FakeLambda(resource, { code, endpoint: this.endpoint.url }),
        ];
      }),
    );
    this.ecs = new FakeEcs({
      cluster: this.only("ECS::Cluster").id,
      definitions: resourcesOf(this.template, "ECS::TaskDefinition"),
      start: (task) => this.startContainer(task),
      onEvent: (event) => this.route(event),
    });
    this.scheduler = new FakeScheduler({
      group: this.only("Scheduler::ScheduleGroup").id,
      invoke: (target) => this.fire(target),
    });
    this.loops = Promise.all([this.pollQueue(), this.beat()]);
  }

  async destroy() {
    this.closing = true;
    await this.loops;
    await this.ecs?.close();
    for (const lambda of Object.values(this.functions ?? {})) lambda.close();
    for (const server of [this.api, this.gateway, this.endpoint]) server?.close();
    await Promise.all([this.moto?.stop(), this.model?.stop()]);
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }

  only(type) {
    return resourcesOf(this.template, type)[0];
  }

  get image() {
    const { source } = Object.values(this.assembly.assets.dockerImages).find(
      (one) => !one.source.dockerBuildArgs.BASE_IMAGE,
    );
    return { ...source, directory: join(this.assembly.out, source.directory) };
  }

  byArn(functionArn) {
    return Object.values(this.functions).find(({ resource }) => functionArn.endsWith(resource.id));
  }

  /** The function that the HTTP API routes a request to. */
  behind(routeKey) {
    const routes = resourcesOf(this.template, "ApiGatewayV2::Route");
    const takes = ({ RouteKey }) => new RegExp(`^${RouteKey.replace("{proxy+}", ".+")}$`);
    const { Target } =
      routes.find((one) => takes(one).test(routeKey)) ??
      routes.find(({ RouteKey }) => RouteKey === "$default");
    const integrations = resourcesOf(this.template, "ApiGatewayV2::Integration");
    return this.byArn(integrations.find(({ id }) => Target.endsWith(id)).IntegrationUri);
  }

  statements(name) {
    return statementsOf(this.template, this.functions[name].resource.Role);
  }

  heartbeat() {
    return this.fire(this.only("Scheduler::Schedule").Target);
  }

  authorise(name, statements, needs) {
    const refused = needs.find((need) => !isAllowed(statements, need));
    for (const { action } of refused ? [] : needs) this.used.add(`${name} ${action}`);
    if (refused === undefined) return;
    this.denied.push(`${name} ${refused.action} ${refused.resource}`);
    throw new AwsError(
      "AccessDeniedException",
      `${name} is not authorized to perform: ${refused.action}`,
      403,
    );
  }

  async answer(call) {
    const name = Object.keys(this.functions).find(
      (one) => this.functions[one].resource.id === call.caller,
    );
    const authorise = (needs) => this.authorise(name, this.statements(name), needs);
    authorise(needsOf(call, this.template));
    switch (call.service) {
      case "ecs":
      case "scheduler":
        return this[call.service].handle(call);
      case "servicequotas":
        return { Quota: { Value: this.ecs.vcpuQuota } };
      case "lambda":
        return await this.answerLambda(call);
      case "bedrock":
        if (this.throttles > 0) {
          this.throttles--;
          throw new AwsError("ThrottlingException", "Too many requests, please wait.", 429);
        }
        if (
          /eager_input_streaming|structured-outputs/.test(
            `${call.body} ${call.headers["anthropic-beta"]}`,
          )
        ) {
          throw new AwsError("ValidationException", "Extra inputs are not permitted");
        }
        return await passOn(this.model.url, {
          ...call,
          url: call.url.replace(/^\/(anthropic|openai)/, ""),
        });
    }
    const reply = await passOn(this.moto.aws.endpoint, call);
    if (call.service === "sqs") this.onSent?.();
    const bucket = `arn:aws:s3:::${call.path.split("/")[1]}`;
    if (call.service === "s3" && reply.statusCode === 404)
      authorise([{ action: "s3:ListBucket", resource: bucket }]);
    return reply;
  }

  async answerLambda({ path, input }) {
    const name = /functions\/(.+)\/invocations/.exec(path)?.[1];
    if (name === undefined)
      return { AccountLimit: { ConcurrentExecutions: 10, UnreservedConcurrentExecutions: 10 } };
    const { result, error } = await this.byArn(name).invoke(input);
    return error
      ? Response.json({ errorMessage: error }, { headers: { "x-amz-function-error": "Unhandled" } })
      : result;
  }

  fire({ Arn, RoleArn, Input }) {
    this.authorise("scheduler", statementsOf(this.template, RoleArn), [
      { action: "lambda:InvokeFunction", resource: Arn },
    ]);
    return this.byArn(Arn).invoke(JSON.parse(Input));
  }

  /** EventBridge, which may deliver an event twice. */
  async route(event) {
    const matches = (pattern, value) =>
      Array.isArray(pattern)
        ? pattern.includes(value)
        : Object.entries(pattern).every(([key, inner]) => matches(inner, value[key]));
    const { EventPattern, Targets } = this.only("Events::Rule");
    if (this.closing || !matches(EventPattern, event)) return;
    for (const _ of [1, 2]) await this.byArn(Targets[0].Arn).invoke(event);
  }

  /**
   * The event source mapping. A message that is delivered twice goes to two dispatchers at once.
   */
  async pollQueue() {
    const {
      EventSourceArn: queueArn,
      FunctionName,
      BatchSize,
    } = this.only("Lambda::EventSourceMapping");
    const QueueUrl = `https://sqs.${REGION}.amazonaws.com/${ACCOUNT}/${queueArn.split(":").at(-1)}`;
    const sqs = new SQSClient({ ...this.moto.aws, useQueueUrlAsEndpoint: false });
    while (!this.closing) {
      const sent = new Promise((resolve) => {
        this.onSent = resolve;
      });
      const { Messages = [] } = await sqs.send(
        new ReceiveMessageCommand({ QueueUrl, MaxNumberOfMessages: BatchSize }),
      );
      if (Messages.length === 0) await Promise.race([sent, sleep(POLL_MS)]);
      const copies = Array(Messages.length === 0 ? 0 : this.deliveries).fill(
        sqsEvent(Messages, queueArn),
      );
      const [first] = await Promise.all(
        copies.map((event) => this.byArn(FunctionName).invoke(event)),
      );
      const failed = (id) =>
        first?.error ||
        first?.result.batchItemFailures.some(({ itemIdentifier }) => itemIdentifier === id);
      for (const { ReceiptHandle } of Messages.filter(({ MessageId }) => !failed(MessageId))) {
        await sqs.send(new DeleteMessageCommand({ QueueUrl, ReceiptHandle }));
      }
    }
  }

  async beat() {
    while (!this.closing) {
      if (this.beating) await this.heartbeat();
      await sleep(HEARTBEAT_MS);
    }
  }

  startProcess({ container, env, ip }) {
    const [, script] = container.Command ?? ["node", "/opt/downbeat/runner.js"];
    const work = mkdtempSync(join(this.folder, "task-"));
    // The task's own address in place of all of them, and a resolver on loopback.
    const proxy = env.DOWNBEAT_LISTEN && {
      DOWNBEAT_LISTEN: env.DOWNBEAT_LISTEN.replace("0.0.0.0", ip),
      DOWNBEAT_DNS_SERVERS: ip,
    };
    const image = { PATH: process.env.PATH, HOME: work, DOWNBEAT_WORK_DIR: work };
    const argv = [node24(), script.replace("/opt/downbeat", this.image.directory)];
    const [program, ...args] =
      env.DOWNBEAT_PROXY && this.walled ? walledIn(argv, env.DOWNBEAT_PROXY, work) : argv;
    // A plain process has no other user. The container test has.
    const sandbox = { DOWNBEAT_SANDBOX: JSON.stringify({ backend: this.sandbox ?? "none" }) };
    return spawn(program, args, { env: { ...image, ...env, ...proxy, ...sandbox } });
  }
}
