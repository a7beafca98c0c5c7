import { spawn } from "node:child_process";
import { basename, dirname } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { listen } from "./http.ts";

/**
 * A bare copy of a project, served by `git http-backend` to those who have the token. Its
 * `goesAway` is shown each request's body, and may cut the line "before" or "after" git has it.
 */
export async function serveRemote(project, token) {
  const path = project.outside(`${basename(project.scratch)}.git`);
  project.git("clone", "--quiet", "--bare", ".", path);
  const remote = { token, git: (...args) => project.git("--git-dir", path, ...args) };

  const server = await listen(async (request, response) => {
    if (request.headers.authorization !== `Basic ${btoa(`x-access-token:${remote.token}`)}`) {
      response.writeHead(401, { "www-authenticate": 'Basic realm="git"' }).end();
      return;
    }
    const { pathname } = new URL(request.url, "http://remote");
    const env = { ...project.env, GIT_PROJECT_ROOT: dirname(path), PATH_INFO: pathname };
    const sent = await buffer(request);
    const moment = remote.goesAway?.(sent);
    if (moment === "before") return void response.destroy();
    const { status, headers, body } = await runGitBackend(request, env, Readable.from([sent]));
    if (moment === "after") return void response.destroy();
    response.writeHead(status, headers).end(body);
  });
  onTestFinished(server.close);
  return Object.assign(remote, {
    url: `${server.url}/${basename(path)}`,
    name: basename(project.scratch),
  });
}

/** `place` is an environment with GIT_PROJECT_ROOT and PATH_INFO. */
export async function runGitBackend(request, place, input = request) {
  const { search } = new URL(request.url, "http://remote");
  const env = {
    ...place,
    GIT_HTTP_EXPORT_ALL: "1",
    REMOTE_USER: "downbeat",
    REQUEST_METHOD: request.method,
    QUERY_STRING: search.slice(1),
    CONTENT_TYPE: request.headers["content-type"],
    HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
    GIT_PROTOCOL: request.headers["git-protocol"],
  };
  const backend = spawn("git", ["http-backend"], { env, stdio: ["pipe", "pipe", "ignore"] });
  input.pipe(backend.stdin).on("error", () => undefined);
  const output = await buffer(backend.stdout);
  const end = output.indexOf("\r\n\r\n");
  const lines = output.subarray(0, end).toString().split("\r\n");
  const { Status = "200", ...headers } = Object.fromEntries(lines.map((line) => line.split(": ")));
  return { status: Number.parseInt(Status, 10), headers, body: output.subarray(end + 4) };
}
