// The build puts this in place of two parts of the AWS SDK. No call of ours has an event stream, and
// DynamoDB's client makes a cache for endpoint discovery even though that is off.

export class EndpointCache {}
