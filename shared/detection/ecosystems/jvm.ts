import type { CiJob } from "../ci/job.ts";
import { has, type Tree } from "../tree.ts";
import { type Ecosystem, type Project, sightings } from "./ecosystem.ts";

export const maven: Ecosystem = { family: "jvm", marker: /^pom\.xml$/, detect: detectMaven };

export const gradle: Ecosystem = {
  family: "jvm",
  marker: /^(build|settings)\.gradle(\.kts)?$/,
  detect: detectGradle,
};

async function detectMaven(tree: Tree, jobs: CiJob[]): Promise<Project | undefined> {
  if (!has(tree, "pom.xml")) return undefined;
  const pom = (await tree.read("pom.xml")).replace(/<!--.*?-->/gs, "");
  const runs = sightings(jobs, /^(\.\/)?mvnw?\b(?!.*-D(skipTests|maven\.test\.skip)(?!=false))/);
  const seen =
    runs.find(({ words }) => words.some((word) => /^(test|package|verify|install)$/.test(word))) ??
    runs.find(({ words }) => words.slice(1).every((word) => word.startsWith("-")));
  const program = `${has(tree, "mvnw") ? "./mvnw" : "mvn"} -B`;
  const phase = phaseFor(pom, seen?.words ?? []);
  // The phase without its tests fetches the plugins too, so that they are cached with setup.
  return { setup: `${program} -DskipTests ${phase}`, test: `${program} ${phase}`, job: seen?.job };
}

/**
 * A phase after `test` is used where CI goes that far, and the tests need it: modules may need each
 * other's jars, and Failsafe's tests run at `verify`. Never `install` or `deploy`, which publish.
 */
function phaseFor(pom: string, args: string[]): string {
  const verifies = args.includes("verify") || args.includes("install");
  const always = pom.replace(/<(profiles|pluginManagement)>.*?<\/\1>/gs, "");
  const hasFailsafe =
    always.includes("maven-failsafe-plugin") && !/testcontainers|docker/.test(pom);
  if (verifies && hasFailsafe) return "verify";
  return pom.includes("<module>") && (verifies || args.includes("package")) ? "package" : "test";
}

async function detectGradle(tree: Tree, jobs: CiJob[]): Promise<Project | undefined> {
  if (!tree.paths.some((path) => gradle.marker.test(path))) return undefined;
  const program = `${has(tree, "gradlew") ? "./gradlew" : "gradle"} --no-daemon`;
  const [seen] = sightings(jobs, /^(\.\/)?gradlew?\b(?!.*-x test).* (\w*[tT]ests?|check|build)\b/);
  // Kotlin's multiplatform projects have no `test` task, and Android's no `testClasses`.
  const task = seen?.words.find((word) => /^(jvmTest|test\w+UnitTest)$/.test(word));
  const isAndroid = tree.paths.some((path) => path.endsWith("src/main/AndroidManifest.xml"));
  return {
    setup: `${program} ${task || isAndroid ? "dependencies" : "testClasses"}`,
    test: `${program} ${task ?? "test"}`,
    job: seen?.job,
  };
}
