export const REGION = "us-east-1";
export const ACCOUNT = "123456789012";

export const arn = (service, resource) => `arn:aws:${service}:${REGION}:${ACCOUNT}:${resource}`;

const PSEUDO = {
  "AWS::Region": REGION,
  "AWS::AccountId": ACCOUNT,
  "AWS::Partition": "aws",
  "AWS::URLSuffix": "amazonaws.com",
};

/** What CloudFormation gives for a resource, whose physical name here is its logical id. */
const ATTRIBUTES = {
  "DynamoDB::Table": (id) => ({ Arn: arn("dynamodb", `table/${id}`) }),
  "S3::Bucket": (id) => ({ Ref: id.toLowerCase(), Arn: `arn:aws:s3:::${id.toLowerCase()}` }),
  "SQS::Queue": (id) => ({
    Ref: `https://sqs.${REGION}.amazonaws.com/${ACCOUNT}/${id}`,
    Arn: arn("sqs", id),
  }),
  "Lambda::Function": (id) => ({ Arn: arn("lambda", `function:${id}`) }),
  "IAM::Role": (id) => ({ Arn: `arn:aws:iam::${ACCOUNT}:role/${id}` }),
  "Logs::LogGroup": (id) => ({ Arn: arn("logs", `log-group:${id}:*`) }),
  "ECS::Cluster": (id) => ({ Arn: arn("ecs", `cluster/${id}`) }),
  "ApiGateway::Stage": (_, { StageName }) => ({ Ref: StageName }),
  "ApiGatewayV2::DomainName": (_, { DomainName }) => ({ Ref: DomainName }),
  "Scheduler::ScheduleGroup": (id) => ({ Arn: arn("scheduler", `schedule-group/${id}`) }),
};

/**
 * Evaluates a template's intrinsic functions. `known` has the attributes that only exist at run
 * time.
 */
export function resolveTemplate(template, known = {}) {
  const attribute = (id, name) => {
    const type = template.Resources[id]?.Type.replace("AWS::", "");
    return (
      PSEUDO[id] ??
      known[id]?.[name] ??
      ATTRIBUTES[type]?.(id, template.Resources[id].Properties)[name] ??
      (name === "Ref" ? id : `${id}.${name}`)
    );
  };
  const functions = {
    Ref: (id) => attribute(id, "Ref"),
    "Fn::GetAtt": ([id, name]) => attribute(id, name),
    "Fn::Join": ([separator, parts]) => parts.join(separator),
    "Fn::Sub": (text) => text.replace(/\$\{(.+?)\}/g, (_, id) => attribute(id, "Ref")),
    "Fn::Split": ([separator, text]) => text.split(separator),
    "Fn::Select": ([at, list]) => list[at],
    "Fn::GetAZs": () => ["a", "b", "c"].map((zone) => REGION + zone),
  };
  const resolve = (value) => {
    if (Array.isArray(value)) return value.map(resolve);
    if (typeof value !== "object" || value === null) return value;
    const entries = Object.entries(value).map(([key, inner]) => [key, resolve(inner)]);
    const [name, argument] = entries[0] ?? [];
    return name in functions ? functions[name](argument) : Object.fromEntries(entries);
  };
  return resolve({ Resources: template.Resources, Outputs: template.Outputs });
}
