import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

const SYSTEM = ["system", "github", "gitea", "gitlab", "simulation"].map(
  (folder) => `test/${folder}/**/*.test.ts`,
);

/** A long file that starts late would end alone, with the other cores idle. */
const LONGEST_FIRST = [
  "system/rehearsal",
  "simulation/simulation",
  "system/container",
  "system/github-workflows",
  "gitea/pulls",
  "system/install",
  "system/unsaved",
  "system/setup-cache",
  "system/containment",
  "simulation/planted",
  "gitea/command",
  "system/crashes",
  "system/bench",
  "system/engines",
  "system/models",
  "system/merge-queue",
  "cli/run",
  "runner/snapshot-oracle",
];

class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rest = await super.sort(files);
    const long = LONGEST_FIRST.flatMap((name) =>
      rest.filter(({ moduleId }) => moduleId.endsWith(`/test/${name}.test.ts`)),
    );
    return [...new Set([...long, ...rest])];
  }
}

export default defineConfig({
  plugins: [
    {
      name: "markdown-as-text",
      transform: (text, id) =>
        id.endsWith(".md") ? `export default ${JSON.stringify(text)};` : null,
    },
  ],
  test: {
    env: {
      AWS_EC2_METADATA_DISABLED: "true",
      // A developer's proxy could not reach the stand-ins.
      no_proxy: `127.0.0.1,localhost,${process.env.no_proxy ?? process.env.NO_PROXY ?? ""}`,
    },
    // Many tests run real processes, which are slow on a busy machine.
    testTimeout: 120_000,
    hookTimeout: 60_000,
    expect: { requireAssertions: true },
    // Tests often wait, for a lease, a poll or a disk, so one more keeps the cores busy.
    maxWorkers: availableParallelism() + 1,
    sequence: { sequencer: LongestFirst },
    // No test mocks a module, and loading the kernel again for each file takes seconds.
    isolate: false,
    projects: [
      {
        extends: true,
        test: { name: "main", include: ["test/**/*.test.ts"], exclude: SYSTEM },
      },
      {
        extends: true,
        test: { name: "system", include: SYSTEM, sequence: { groupOrder: 1 } },
      },
    ],
  },
});
