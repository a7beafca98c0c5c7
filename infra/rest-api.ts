import { Stack } from "aws-cdk-lib";
import {
  EndpointType,
  type Integration,
  RestApi,
  type RestApiProps,
} from "aws-cdk-lib/aws-apigateway";
import { CfnWebACLAssociation } from "aws-cdk-lib/aws-wafv2";
import type { Construct } from "constructs";
import { except } from "./policy.ts";

export interface RestFrontProps
  extends Pick<RestApiProps, "binaryMediaTypes" | "disableExecuteApiEndpoint"> {
  integration: Integration;
  /** Requests a second. A burst may have twice as many. */
  rate: number;
  webAclArn: string | undefined;
}

/** A REST API that passes every request on. Unlike an HTTP API, it can stream, and take a web ACL. */
export function restFront(
  scope: Construct,
  id: string,
  { integration, rate, webAclArn, ...props }: RestFrontProps,
): RestApi {
  const api = new RestApi(scope, id, {
    ...props,
    restApiName: `${Stack.of(scope).stackName} ${id}`,
    // An edge-optimized endpoint would drop a stream after 30 seconds of silence.
    endpointTypes: [EndpointType.REGIONAL],
    defaultIntegration: integration,
    cloudWatchRole: false,
    deployOptions: { throttlingRateLimit: rate, throttlingBurstLimit: 2 * rate },
  });
  api.root.addProxy();
  api.node.tryRemoveChild("Endpoint");
  for (const rule of ["APIG1", "APIG6"]) {
    except(
      api,
      rule,
      "A REST API logs with one role for the whole Region, which is not ours to set.",
    );
  }
  for (const rule of ["APIG2", "APIG4", "COG4"]) {
    except(api, rule, "The functions check each request, and its token or signature.");
  }
  if (webAclArn === undefined) except(api, "APIG3", "A web ACL is paid for, and is an option.");
  else {
    const resourceArn = api.deploymentStage.stageArn;
    new CfnWebACLAssociation(api, "WebAcl", { resourceArn, webAclArn });
  }
  return api;
}
