import { App } from "aws-cdk-lib";
import { describeError } from "../shared/protocol/text.ts";
import { checkContextFile } from "./context.ts";
import { defineStack } from "./stack.ts";

try {
  checkContextFile();
  defineStack(new App());
} catch (error) {
  process.stderr.write(`${describeError(error)}\n`);
  process.exit(1);
}
