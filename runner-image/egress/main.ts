import { Resolver } from "node:dns/promises";
import * as z from "zod";
import { readPass } from "../../shared/protocol/egress-pass.ts";
import { explainInvalid } from "../../shared/protocol/validation.ts";
import { directRoute, startProxy } from "./proxy.ts";

const List = z.string().transform((text) => text.split(","));
const Variables = z.object({
  DOWNBEAT_PASS_KEY: z.string().min(1),
  DOWNBEAT_LISTEN: z.string().regex(/^[\d.]+:\d+$/),
  DOWNBEAT_DNS_SERVERS: List.optional(),
  DOWNBEAT_PRIVATE_HOSTS: List.optional(),
});

const OBJECTIONS = {
  unlisted: "is not in the pass",
  unknown: "has no address",
  private: "has a private address that is not in the pass",
};

function log(entry: object): void {
  process.stdout.write(`${JSON.stringify(entry)}\n`);
}

const variables = Variables.safeParse(process.env);
if (!variables.success) {
  log({ level: "ERROR", message: `Bad environment: ${explainInvalid(variables.error)}` });
  process.exit(1);
}

// In the runners' VPC the resolver is behind the DNS Firewall, so there the stack names others.
const { DOWNBEAT_DNS_SERVERS: servers, DOWNBEAT_PRIVATE_HOSTS: privateHosts } = variables.data;
const resolver = new Resolver({ timeout: 3000, tries: 2 });
if (servers !== undefined) resolver.setServers(servers);

const publicKey = variables.data.DOWNBEAT_PASS_KEY;
const [host = "", port] = variables.data.DOWNBEAT_LISTEN.split(":");
void startProxy({
  host,
  port: Number(port),
  hostsOf: (pass) => readPass(pass, publicKey),
  route: directRoute((name) => resolver.resolve4(name), privateHosts),
  onRefusal({ hostname, port }, why) {
    log({ level: "WARN", message: "Refused a connection.", target: `${hostname}:${port}`, why });
    return `${hostname}:${port} is refused: it ${OBJECTIONS[why.kind]}.`;
  },
}).then(() => log({ level: "INFO", message: "The egress proxy is listening." }));
process.on("SIGTERM", () => process.exit(0));
