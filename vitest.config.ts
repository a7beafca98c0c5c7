import { defineConfig } from "vitest/config";

const SYSTEM = ["test/system/**/*.test.ts", "test/github/**/*.test.ts"];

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
    projects: [
      {
        extends: true,
        test: { name: "main", include: ["test/**/*.test.ts"], exclude: SYSTEM },
      },
      { extends: true, test: { name: "system", include: SYSTEM } },
    ],
  },
});
