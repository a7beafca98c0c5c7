import { expect, it } from "vitest";
import { encodePath } from "../../functions/api/raw-path.ts";

it.each([
  ["PATCH", "/v1/repos/acme%2Fapi"],
  ["DELETE", "/v1/repos/group%2Fsub%2Fwhat%3F%20%23%C3%A9%25"],
  ["POST", "/v1/repos/acme%2Fapi/setup-approvals"],
  ["GET", "/v1/tasks/g1/messages"],
  ["GET", "/v1/goals/g1/pictures/ab"],
  ["GET", "/goals/g1/diff"],
  ["GET", "/no%20such%3Fpage"],
])("gives back the path of %s %s, which API Gateway decodes", (method, path) => {
  expect(encodePath(method, decodeURIComponent(path))).toBe(path);
});
