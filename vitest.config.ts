import { defineConfig } from "vitest/config";

const SYSTEM = ["system", "github", "simulation"].map((folder) => `test/${folder}/**/*.test.ts`);

export default defineConfig({
  plugins: [
    {
      name: "markdown-as-text",
      transform: (text, id) =>
        id.endsWith(".md") ? `export default ${JSON.stringify(text)};` : null,
    },
  ],
  test: {
    env: { AWS_EC2_METADATA_DISABLED: "true" },
    // Many tests run real processes, which are slow on a busy machine.
    testTimeout: 120_000,
    hookTimeout: 60_000,
    expect: { requireAssertions: true },
    maxWorkers: "100%",
    // No test mocks a module, and loading the kernel again for each file takes seconds.
    isolate: false,
    projects: [
      {
        extends: true,
        test: { name: "main", include: ["test/**/*.test.ts"], exclude: SYSTEM },
      },
      { extends: true, test: { name: "system", include: SYSTEM } },
    ],
  },
});
