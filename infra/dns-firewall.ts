import type { IVpc } from "aws-cdk-lib/aws-ec2";
import {
  CfnFirewallDomainList,
  CfnFirewallRuleGroup,
  CfnFirewallRuleGroupAssociation,
  CfnResolverQueryLoggingConfig,
  CfnResolverQueryLoggingConfigAssociation,
} from "aws-cdk-lib/aws-route53resolver";
import type { Construct } from "constructs";
import { type LogSettings, logGroup } from "./function.ts";

/** Security groups do not filter the VPC's resolver, and a query can carry data out. */
export function addDnsFirewall(scope: Construct, { vpcId }: IVpc, allowed: string[]): void {
  const list = (id: string, domains: string[]): string =>
    new CfnFirewallDomainList(scope, id, { domains }).attrId;
  const rules = new CfnFirewallRuleGroup(scope, "DnsRules", {
    firewallRules: [
      {
        priority: 1,
        action: "ALLOW",
        firewallDomainListId: list("AllowedNames", [...new Set(allowed)]),
        // These names are aliases, and by default each name in the chain would have to be listed.
        firewallDomainRedirectionAction: "TRUST_REDIRECTION_DOMAIN",
      },
      {
        priority: 2,
        action: "BLOCK",
        blockResponse: "NXDOMAIN",
        firewallDomainListId: list("AllNames", ["*"]),
      },
    ],
  });
  // Priorities up to 100 are reserved.
  new CfnFirewallRuleGroupAssociation(scope, "DnsFirewall", {
    firewallRuleGroupId: rules.attrId,
    vpcId,
    priority: 101,
  });
}

/** The only record of a name that the firewall has refused. Returns the log group's name. */
export function logQueries(scope: Construct, { vpcId }: IVpc, settings: LogSettings): string {
  const logs = logGroup(scope, "DnsQueries", settings);
  const config = new CfnResolverQueryLoggingConfig(scope, "DnsLog", {
    destinationArn: logs.logGroupArn,
  });
  // A change of tags would replace it, and a VPC cannot log to two log groups meanwhile.
  config.addPropertyDeletionOverride("Tags");
  new CfnResolverQueryLoggingConfigAssociation(scope, "DnsLogging", {
    resolverQueryLogConfigId: config.attrId,
    resourceId: vpcId,
  });
  return logs.logGroupName;
}
