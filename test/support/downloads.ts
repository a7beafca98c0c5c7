import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { tempDir } from "./temp.ts";

function tarball(top, files) {
  const folder = tempDir();
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, top, path)), { recursive: true });
    writeFileSync(join(folder, top, path), text, { mode: 0o755 });
  }
  return execFileSync("tar", ["-cz", "-C", folder, top]);
}

const printing = (text) => `#!/bin/sh\necho ${text}\n`;

/** A server on loopback for the files that `filesAt` gives, which counts the archives that it sends. */
async function serve(filesAt) {
  const downloads = [];
  const server = createServer(({ url }, response) => {
    if (/\.t(ar\.)?gz$/.test(url)) downloads.push(url);
    response.writeHead(url in files ? 200 : 404).end(files[url]);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  const url = `http://${host}/`;
  const files = filesAt(url);
  return { host, url, downloads };
}

/** A registry for npm with one package, whose program prints its version. */
export function serveRegistry(name, versions) {
  return serve((url) => {
    const manifest = (version) => ({ name, version, bin: { [name]: "run" } });
    const listed = versions.map((version) => [
      version,
      { ...manifest(version), dist: { tarball: `${url}${version}.tgz` } },
    ]);
    const archives = versions.map((version) => [
      `/${version}.tgz`,
      tarball("package", {
        "package.json": JSON.stringify(manifest(version)),
        run: printing(version),
      }),
    ]);
    const index = JSON.stringify({ name, versions: Object.fromEntries(listed) });
    return { [`/${name}`]: index, ...Object.fromEntries(archives) };
  });
}

/** A mirror of Node's downloads with one version, which only prints its number. */
export function serveNode(version) {
  const name = `node-${version}-linux-${process.arch}`;
  const archive = tarball(name, { "bin/node": printing(version), "bin/npm": printing("10.0.0") });
  const sum = createHash("sha256").update(archive).digest("hex");
  return serve(() => ({
    "/index.json": JSON.stringify([
      { version, date: "2024-01-01", files: [`linux-${process.arch}`] },
    ]),
    [`/${version}/SHASUMS256.txt`]: `${sum}  ${name}.tar.gz\n`,
    [`/${version}/${name}.tar.gz`]: archive,
  }));
}
