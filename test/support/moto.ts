import { spawn } from "node:child_process";
import { once } from "node:events";

import { createServer, request } from "node:http";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { findTool, ROOT } from "./tools.ts";

/** Starts moto on loopback. `aws` is the configuration for any SDK client. */
export async function startMoto() {
  const program = findTool("python", "moto/bin", { onPath: false });
  const env = { PATH: process.env.PATH, AWS_EC2_METADATA_DISABLED: "true" };
  const moto = spawn(
    program,
    [join(ROOT, "test/support/moto-server.py"), "-H", "127.0.0.1", "-p", "0"],
    {
      env,
      stdio: ["ignore", "ignore", "pipe"],
    },
  );
  const proxy = oneAtATime(await portOf(moto));
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  return {
    aws: {
      endpoint: `http://127.0.0.1:${proxy.address().port}`,
      region: "us-east-1",
      credentials: { accessKeyId: "dummy", secretAccessKey: "dummy" },
    },
    async stop() {
      proxy.close().closeAllConnections();
      moto.kill();
      await once(moto, "exit");
    },
  };
}

function portOf(moto) {
  return new Promise((resolve, reject) => {
    let said = "";
    moto.stderr.on("data", (chunk) => {
      said = (said + chunk).slice(-4000);
      const port = /Running on http:\/\/127\.0\.0\.1:(\d+)/.exec(said)?.[1];
      if (port !== undefined) resolve(Number(port));
    });
    moto.on("exit", () => reject(new Error(`moto did not start: ${said}`)));
  });
}

/** moto takes no lock, so two transactions at once can both win. */
function oneAtATime(port) {
  let last = Promise.resolve();
  return createServer((incoming, outgoing) => {
    const forward = async () => {
      const { method, url: path, headers } = incoming;
      const upstream = request({ host: "127.0.0.1", port, method, path, headers });
      const [[reply]] = await Promise.all([
        once(upstream, "response"),
        pipeline(incoming, upstream),
      ]);
      await pipeline(reply, outgoing.writeHead(reply.statusCode, reply.headers));
    };
    last = last.then(forward).catch(() => outgoing.destroy());
  });
}
