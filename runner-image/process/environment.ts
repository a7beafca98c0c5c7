/** Toolchains need these to find themselves, their caches and the network. */
const PASSED_ON = new RegExp(
  `^(${[
    "PATH|HOME|USER|LOGNAME|SHELL|LANG|LANGUAGE|LC_[A-Z]+|TZ|XDG_(CACHE|CONFIG|DATA)_HOME",
    "(HTTPS?|NO|ALL)_PROXY|(https?|no|all)_proxy",
    "SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL)_CA_BUNDLE|PIP_CERT|GIT_SSL_CAINFO",
    "NVM_DIR|VOLTA_HOME|PNPM_HOME|BUN_INSTALL|COREPACK_(HOME|NPM_REGISTRY)",
    "npm_config_registry|NPM_CONFIG_REGISTRY|PIP_INDEX_URL|UV_DEFAULT_INDEX",
    "YARN_(REGISTRY|NPM_REGISTRY_SERVER)|BUN_CONFIG_REGISTRY|PIP_EXTRA_INDEX_URL|UV_INDEX(_URL)?",
    "GO(SUMDB|NOSUMDB|NOPROXY)",
    "PYENV_(ROOT|VERSION)|ASDF_(DATA_)?DIR|MISE_DATA_DIR|CARGO_HOME|RUSTUP_(HOME|TOOLCHAIN)",
    "GO(ROOT|PATH|PROXY|PRIVATE|FLAGS|CACHE|MODCACHE)|JAVA_HOME|MAVEN_HOME|GRADLE_USER_HOME",
    "DEVELOPER_DIR|SDKROOT",
  ].join("|")})$`,
);

/** What the clients of Docker and Podman need to find their engines. */
const FOR_CONTAINERS =
  /^(DOCKER_(HOST|CONTEXT|CONFIG|CERT_PATH|TLS_VERIFY)|CONTAINERS?_(HOST|CONNECTION|CONF|STORAGE_CONF)|XDG_RUNTIME_DIR|DBUS_SESSION_BUS_ADDRESS)$/;

export type Environment = Record<string, string | undefined>;

export function toolchainEnvironment(source: Environment): Environment {
  return Object.fromEntries(Object.entries(source).filter(([name]) => PASSED_ON.test(name)));
}

/** A supervisor's environment. Untrusted code gets only the toolchains' part. */
export function supervisorEnvironment(source: Environment): Environment {
  const more = Object.entries(source).filter(([name]) => FOR_CONTAINERS.test(name));
  return { ...toolchainEnvironment(source), ...Object.fromEntries(more) };
}
