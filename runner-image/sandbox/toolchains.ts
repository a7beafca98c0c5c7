import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { type Environment, toolchainEnvironment } from "../process/environment.ts";
import { entriesOf, isInside, realPath } from "./paths.ts";

// A sandbox has a fresh home. This file finds the user's toolchains, and their variables.

export const SYSTEM_FOLDERS = [
  ...["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/sys"],
  ...["/nix/store", "/gnu/store", "/snap"],
];

/** Version managers: the variable that names each one's folder, and where it is by default. */
const MANAGERS = {
  NVM_DIR: ".nvm",
  VOLTA_HOME: ".volta",
  PYENV_ROOT: ".pyenv",
  RUSTUP_HOME: ".rustup",
  RBENV_ROOT: ".rbenv",
  SDKMAN_DIR: ".sdkman",
  ASDF_DATA_DIR: ".asdf",
  MISE_DATA_DIR: ".local/share/mise",
  UV_PYTHON_INSTALL_DIR: ".local/share/uv/python",
};
const CERTIFICATES =
  /^(SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|\w+_CA_BUNDLE|PIP_CERT|GIT_SSL_CAINFO)$/;
const INSTALLS = /^(JAVA_HOME|MAVEN_HOME|GOROOT|ASDF_DIR|DEVELOPER_DIR|SDKROOT)$/;
/** Variables for caches and settings. Without them, each tool makes its own in the fresh home. */
const WRITTEN_TO =
  /^(XDG_\w+|(PNPM|COREPACK|CARGO|GRADLE_USER)_HOME|BUN_INSTALL|GO(PATH|CACHE|MODCACHE))$/;

export function homeOf(env: Environment): string {
  const home = env.HOME || homedir();
  return realPath(home) ?? home;
}

/** The folders and files outside the system's own that the user's programs are made of. */
export function toolchainPaths(env: Environment): string[] {
  const home = homeOf(env);
  const folders = programFolders(env).filter((folder) => !/^\/usr\/s?bin$/.test(folder));
  const linked = folders.flatMap((folder) =>
    entriesOf(folder).flatMap((entry) =>
      entry.isSymbolicLink() ? (realPath(join(folder, entry.name)) ?? []) : [],
    ),
  );
  const named = Object.entries(env).filter(([name]) => INSTALLS.test(name));
  const paths = [
    ...folders.map((folder) => installOf(folder, home) ?? folder),
    ...[process.execPath, ...linked].map((file) => installOf(dirname(file), home) ?? file),
    ...[...Object.values(managersOf(env)), ...named.map(([, path]) => path)],
  ];
  return [...new Set(paths.flatMap((path) => path || []))].filter(
    (path) => !isInside(home, path) && !SYSTEM_FOLDERS.some((system) => isInside(path, system)),
  );
}

export function certificatePaths(env: Environment): string[] {
  return Object.entries(env).flatMap(([name, path]) => (CERTIFICATES.test(name) && path) || []);
}

/** The toolchains' variables, less all that points at the user's own files or holds a password. */
export function confinedEnvironment(env: Environment): Environment {
  const kept = Object.entries(toolchainEnvironment(env))
    .filter(([name]) => !WRITTEN_TO.test(name))
    .map(([name, value]) => [name, value && withoutPasswords(value)]);
  return {
    ...Object.fromEntries(kept),
    ...managersOf(env),
    PATH: programFolders(env).join(":"),
  };
}

/** An image has its own system. The user's toolchains can run there only on a Linux machine. */
export function containerEnvironment(env: Environment): Environment {
  const own = Object.entries(confinedEnvironment(env)).filter(
    ([name]) => !/^(PATH|SHELL|LANG|LANGUAGE|LC_\w+)$/.test(name) && !INSTALLS.test(name),
  );
  if (process.platform !== "linux") {
    return Object.fromEntries(own.filter(([name]) => !(name in MANAGERS)));
  }
  return { ...Object.fromEntries(own), PATH: programFolders(env).join(":") };
}

export function withoutPasswords(text: string): string {
  return text.replace(/(?<=:\/\/)[^\s/"']*@/g, "");
}

function programFolders({ PATH = "" }: Environment): string[] {
  const absolute = PATH.split(":").filter((folder) => folder.startsWith("/"));
  return [...new Set(absolute.flatMap((folder) => realPath(folder) ?? []))];
}

function managersOf(env: Environment): Environment {
  const found = Object.entries(MANAGERS).map(([name, usual]) => [
    name,
    realPath(env[name] || join(homeOf(env), usual)),
  ]);
  return Object.fromEntries(found.filter(([, path]) => path !== undefined));
}

/** The installation that a folder of programs belongs to, unless that is somebody's own work. */
function installOf(folder: string, home: string): string | undefined {
  const modules = /^.*?\/node_modules(?=\/|$)/.exec(folder)?.[0];
  if (modules !== undefined) return modules;
  const prefix = dirname(folder);
  const has = (name: string): boolean => existsSync(join(prefix, name));
  const isPrefix = /^s?bin$/.test(basename(folder)) && (has("lib") || has("libexec"));
  // Homebrew's prefix is a git repository too.
  const isProject = has(".git") && !has("Cellar");
  const isPersonal = isInside(home, prefix) || prefix === join(home, ".local");
  return isPrefix && !isProject && !isPersonal ? prefix : undefined;
}
