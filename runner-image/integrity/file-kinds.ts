import { basename } from "node:path/posix";
import { anyOf } from "../syntax/patterns.ts";

/**
 * - `support`: a helper, fixture or snapshot of the tests.
 * - `script`: run by a test or check command. A path alone never shows this.
 * - `config`: a test runner's own file.
 * - `manifest`: describes the product too, so that only parts of it decide a pass.
 */
export type FileKind =
  "test" | "support" | "script" | "config" | "manifest" | "ci" | "source" | "other";

const CODE = anyOf(
  /\.([cm]?[jt]sx?|vue|svelte|py|go|rs|java|kt|scala|groovy)$/,
  /\.(rb|php|pl|lua|exs?|cs|swift|dart|c|cc|cpp|h|hpp|sh|bash|bats|t)$/,
);
const FOREIGN = anyOf(
  /(^|\/)(node_modules|vendor|vendored|third[_-]party|site-packages|\.?venv)\//,
  /(^|\/)(__)?generated(__)?\/|^(dist|build|target|out|coverage)\//,
  /\.(min|gen|generated|pb|d)\.\w+$|_(pb2(_grpc)?|gen|generated)\.\w+$/,
);
const CI = anyOf(
  /^(\.github\/(workflows|actions)|\.circleci|\.buildkite|\.ci|\.woodpecker|\.gitlab\/ci)\//,
  /^\.(downbeat|gitlab-ci|travis|drone|woodpecker)\.ya?ml$|^Jenkinsfile$/,
  /^\.?(appveyor|azure-pipelines|bitbucket-pipelines|buildspec|cloudbuild|codecov)\.ya?ml$/,
);
const CONFIG = [
  /(^|\/)(jest|vitest|ava|nyc)([.-][\w.-]+)?\.(config|workspace)\.\w+$/,
  /(^|\/)(playwright|cypress|karma|wdio)([.-][\w.-]+)?\.conf(ig)?\.\w+$/,
  /(^|\/)(\.(mocharc|nycrc|c8rc|taprc)(\.\w+)?|mocha\.opts|jasmine\.json)$/,
  /(^|\/)(conftest\.py|noxfile\.py|\.?pytest\.(ini|toml)|\.coveragerc|nextest\.toml)$/,
  /(^|\/)(junit-platform\.properties|testng\.xml|mvnw|gradlew|\.mvn\/(maven|jvm)\.config)$/,
  /(^|\/)(\.rspec|phpunit\.xml(\.dist)?)$/,
  // These can put any program first on the tests' PATH.
  /(^|\/)(\.tool-versions|\.?mise(\/config)?\.toml)$/,
];
const MANIFEST = [
  /(^|\/)(package\.json|\.npmrc|\.yarnrc(\.yml)?|bunfig\.toml|vite\.config\.\w+)$/,
  /(^|\/)(pyproject\.toml|setup\.cfg|tox\.ini|go\.mod|Cargo\.toml|\.cargo\/config(\.toml)?)$/,
  /(^|\/)(pom\.xml|(build|settings)\.gradle(\.kts)?|(GNUm|M|m)akefile|[Jj]ustfile|[^/]+\.mk)$/,
];
const TOOL_SETTINGS = /(^|\/)([^/]+\.config\.\w+|\.[\w-]+rc\.\w+|setup\.py|build\.rs)$/;

const TEST_NAME = [
  /\.(tests?|(e2e-)?spec|cy|e2e)\.\w+$|_tests?\.\w+$|_spec\.(rb|lua)$|\.(bats|t)$/,
  /^(tests\.(py|rs)|test\.rs|test_\w*\.py)$/,
  /^Test[A-Z]\w*\.(java|kt)$/,
  /[a-z\d](Tests?|TestCase|IT)\.(java|kt|scala|groovy|cs|php|swift)$/,
];
/** These names count only outside the product's folders, since `src/ab-test.js` is no test. */
const LIKELY_TEST_NAME = /^tests?[._-]|-(test|spec)\.\w+$/;
const TEST_FOLDER =
  /(^|\/)(tests?|__tests?__|(unit|integration|e2e)[_-]?tests?|src\/\w+Test|testFixtures)\//i;
/** These names are as likely to be a product's own, so they count only outside its folders. */
const LIKELY_TEST_FOLDER = /(^|\/)(specs?|checks|e2e|t|testing|acceptance|cypress|testsuite)\//;
const DATA_FOLDER =
  /(^|\/)(test[_-]?data|__(snapshots|mocks|fixtures)__)\/|^(fixtures|golden|snapshots)\/|\.(snap|golden)$/;
const SUPPORT_FOLDER = /(^|\/)(fixtures?|helpers?|support|common|utils?|mocks?|resources)\//;
const SUPPORT_NAME =
  /^((jest|vitest|tests?)[._-]?setup|setup[._-]?tests?|(test|spec)[._-]?(helper|util)s?)\.\w+$/i;
const HELPER_NAME = /^(_|(helpers?|utils?|common|lib|setup|support|fixtures?|mod)\.)/;
const PRODUCT_FOLDER = /(^|\/)(src|lib|app|pkg|internal|cmd|bin)\//;

export function kindByPath(path: string): FileKind {
  if (CI.test(path)) return "ci";
  if (DATA_FOLDER.test(path)) return "support";
  if (CONFIG.some((pattern) => pattern.test(path))) return "config";
  if (MANIFEST.some((pattern) => pattern.test(path))) {
    return /(^|\/)fixtures?\//.test(path) && isInTestFolder(path) ? "support" : "manifest";
  }
  if (/(^|\/)src\/main\/(java|kotlin|scala)\//.test(path)) return "source";
  if (FOREIGN.test(path) && !isInTestFolder(path)) return "other";
  if (SUPPORT_NAME.test(basename(path))) return "support";
  if (hasTestName(path)) return "test";
  if (isInTestFolder(path)) {
    const helps = SUPPORT_FOLDER.test(path) || HELPER_NAME.test(basename(path));
    return CODE.test(path) && !helps ? "test" : "support";
  }
  return CODE.test(path) && !TOOL_SETTINGS.test(path) ? "source" : "other";
}

/** Code that is not a test, helper, fixture, configuration, or a generated or vendored file. */
export function isProductSource(path: string): boolean {
  return kindByPath(path) === "source";
}

export function hasTestName(path: string): boolean {
  if (path.endsWith(".go")) return path.endsWith("_test.go");
  const name = basename(path);
  const isLikely = LIKELY_TEST_NAME.test(name) && !PRODUCT_FOLDER.test(path);
  return CODE.test(path) && (isLikely || TEST_NAME.some((pattern) => pattern.test(name)));
}

export function isInProductFolder(path: string): boolean {
  return PRODUCT_FOLDER.test(path);
}

/** Input to tests, which may well be a program that exits early or a test that is skipped. */
export function isFixture(path: string): boolean {
  return /(^|\/)(test[_-]?data|(__)?fixtures?(__)?|resources)\//.test(path);
}

function isInTestFolder(path: string): boolean {
  if (TEST_FOLDER.test(path)) return true;
  const likely = LIKELY_TEST_FOLDER.exec(path);
  if (likely === null || /\.(go|rs|md)$/.test(path)) return false;
  const above = path.slice(0, likely.index + 1);
  // A nested folder of Python files is a package of the product.
  return !PRODUCT_FOLDER.test(above) && !(likely.index > 0 && path.endsWith(".py"));
}
