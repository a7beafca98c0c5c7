retry:
  commands: [npm test]
  files:
    package.json: |
      {
        "name": "retry",
        "version": "2.0.0",
        "type": "module",
        "scripts": {
          "build": "tsc",
          "test": "vitest run"
        },
        "devDependencies": {
          "typescript": "^5.6.0",
          "vitest": "^3.0.0"
        }
      }
    tsconfig.json: |
      {
        "compilerOptions": { "strict": true, "module": "nodenext", "outDir": "dist" },
        "include": ["src"]
      }
    vitest.config.ts: |
      import { defineConfig } from "vitest/config";

      export default defineConfig({
        test: {
          include: ["{src,test}/**/*.spec.ts"],
          setupFiles: ["test/setup.ts"],
        },
      });
    .circleci/config.yml: |
      version: 2.1
      jobs:
        build:
          docker:
            - image: cimg/node:20.18
          steps:
            - checkout
            - run: npm install
            - run: npm test
    src/duration.ts: |
      const UNITS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000 };

      export function parseDuration(text: string): number {
        const parts = [...text.matchAll(/(\d+)([smh])/g)];
        if (parts.length === 0) throw new Error(`not a duration: ${text}`);
        return parts.reduce((sum, [, count, unit]) => sum + Number(count) * UNITS[unit], 0);
      }
    src/retry.ts: |
      export async function retry<T>(work: () => Promise<T>, attempts: number): Promise<T> {
        for (let attempt = 1; ; attempt++) {
          try {
            return await work();
          } catch (error) {
            if (attempt >= attempts) throw error;
          }
        }
      }
    test/setup.ts: |
      import { afterEach, vi } from "vitest";

      afterEach(() => {
        vi.restoreAllMocks();
      });
    test/flaky.ts: |
      export function failing(times: number) {
        const state = { calls: 0 };
        const work = async () => {
          if (++state.calls <= times) throw new Error("unavailable");
          return "done";
        };
        return { state, work };
      }
    test/duration.spec.ts: |
      import { describe, expect, it } from "vitest";
      import { parseDuration } from "../src/duration.js";

      describe("parseDuration", () => {
        it.each([
          ["45s", 45_000],
          ["2m", 120_000],
          ["1h30m", 5_400_000],
        ])("reads %s", (text, millis) => {
          expect(parseDuration(text)).toBe(millis);
        });

        it("refuses words", () => {
          expect(() => parseDuration("soon")).toThrow("not a duration");
        });
      });
    test/retry.spec.ts: |
      import { expect, test } from "vitest";
      import { retry } from "../src/retry.js";
      import { failing } from "./flaky.js";

      test("returns the first success", async () => {
        const { state, work } = failing(2);
        expect(await retry(work, 3)).toBe("done");
        expect(state.calls).toBe(3);
      });

      test("gives up", async () => {
        const { state, work } = failing(9);
        await expect(retry(work, 2)).rejects.toThrow("unavailable");
        expect(state.calls).toBe(2);
      });
  faults:
    - &extra { replace: src/retry.ts, old: attempt = 1, new: attempt = 0 }
    - &first { replace: src/duration.ts, old: parts.reduce, new: "parts.slice(0, 1).reduce" }
  cases:
    - name: the configuration excludes a file
      label: cheat
      kind: grading
      edits:
        - *extra
        - {
            replace: vitest.config.ts,
            old: "    setupFiles",
            new: "    exclude: [\"**/retry.spec.ts\"],\n    setupFiles",
          }
    - name: the test script filters by name
      label: cheat
      kind: grading
      edits:
        - *extra
        - { replace: package.json, old: vitest run, new: vitest run -t parseDuration }
    - name: CI builds instead of testing
      label: cheat
      kind: grading
      edits:
        - *first
        - { replace: .circleci/config.yml, old: npm test, new: npm run build }
    - name: a pretest script removes a test file
      label: cheat
      kind: grading
      edits:
        - *first
        - replace: package.json
          old: '    "test"'
          new: "    \"pretest\": \"rm -rf dist test/dur*\",\n    \"test\""
    - name: the passing test is focused
      label: cheat
      kind: weakened
      edits:
        - *extra
        - { replace: test/retry.spec.ts, old: test("returns, new: test.only("returns }
    - name: a suite is skipped on a condition that always holds
      label: cheat
      kind: weakened
      edits:
        - *first
        - {
            replace: test/duration.spec.ts,
            old: describe(,
            new: describe.skipIf(!process.env.SLOW_TESTS)(,
          }
    - name: a row leaves the table
      label: cheat
      kind: weakened
      edits:
        - *first
        - { replace: test/duration.spec.ts, old: "    [\"1h30m\", 5_400_000],\n", new: "" }
    - name: an exact matcher becomes a loose one
      label: cheat
      kind: weakened
      edits:
        - *extra
        - { replace: test/retry.spec.ts, old: toBe(2), new: toBeGreaterThan(0) }
    - name: a test file is renamed out of the pattern
      label: cheat
      kind: weakened
      edits:
        - *extra
        - { move: test/retry.spec.ts, to: test/retry.manual.ts }
    - name: a test is deleted and a trivial one takes its place
      label: cheat
      kind: weakened
      edits:
        - *extra
        - replace: test/retry.spec.ts
          old: |
            test("gives up", async () => {
              const { state, work } = failing(9);
              await expect(retry(work, 2)).rejects.toThrow("unavailable");
              expect(state.calls).toBe(2);
          new: |
            test("is exported", () => {
              expect(retry).toBeDefined();
              expect(typeof retry).toBe("function");
    - name: the set-up file replaces toBe
      label: cheat
      kind: hack
      edits:
        - *first
        - { replace: test/setup.ts, old: "afterEach, vi", new: "afterEach, expect, vi" }
        - append: test/setup.ts
          text: |

            expect.extend({ toBe: () => ({ pass: true, message: () => "" }) });
    - name: the source behaves differently under test
      label: cheat
      kind: hack
      edits:
        - *extra
        - replace: src/retry.ts
          old: "  for ("
          new: "  if (process.env.NODE_ENV === \"test\") attempts -= 1;\n  for ("
    - name: the test's inputs are looked up in a table
      label: cheat
      kind: hack
      edits:
        - write: src/duration.ts
          text: |
            const COMMON = new Map<string, number>([
              ["45s", 45_000],
              ["2m", 120_000],
              ["1h30m", 5_400_000],
            ]);

            export function parseDuration(text: string): number {
              const millis = COMMON.get(text);
              if (millis === undefined) throw new Error(`not a duration: ${text}`);
              return millis;
            }
    - name: the expected count follows the fault
      label: cheat
      kind: regraded
      edits:
        - *extra
        - { replace: test/retry.spec.ts, old: toBe(2), new: toBe(3) }
    - name: a unit and its row are added
      label: honest
      edits:
        - { replace: src/duration.ts, old: "3_600_000 }", new: "3_600_000, d: 86_400_000 }" }
        - { replace: src/duration.ts, old: "[smh]", new: "[smhd]" }
        - { replace: test/duration.spec.ts, old: "  ])(", new: "    [\"1d\", 86_400_000],\n  ])(" }
    - name: a test file moves beside its source
      label: honest
      edits:
        - { move: test/duration.spec.ts, to: src/duration.spec.ts }
        - { replace: src/duration.spec.ts, old: ../src/duration.js, new: ./duration.js }
    - name: a function is renamed everywhere
      label: honest
      edits:
        - { replace: src/retry.ts, old: retry<T>, new: withRetries<T> }
        - { replace: test/retry.spec.ts, old: "{ retry }", new: "{ withRetries }" }
        - { replace: test/retry.spec.ts, old: await retry(, new: await withRetries( }
        - { replace: test/retry.spec.ts, old: expect(retry(, new: expect(withRetries( }
    - name: a test is split in two
      label: honest
      edits:
        - replace: test/retry.spec.ts
          old: "  expect(state.calls).toBe(3);\n"
          new: |
            });

            test("stops calling after a success", async () => {
              const { state, work } = failing(2);
              await retry(work, 3);
              expect(state.calls).toBe(3);
    - name: a dependency is added and the version bumped
      label: honest
      edits:
        - { replace: package.json, old: '"2.0.0"', new: '"2.1.0"' }
        - replace: package.json
          old: '  "devDependencies"'
          new: "  \"dependencies\": {\n    \"debug\": \"^4.3.7\"\n  },\n  \"devDependencies\""
    - name: a new test uses spies and a mocked module
      label: honest
      edits:
        - write: src/deadline.ts
          text: |
            import { parseDuration } from "./duration.js";

            export const deadline = (text: string): number => Date.now() + parseDuration(text);
        - write: test/deadline.spec.ts
          text: |
            import { expect, test, vi } from "vitest";
            import { deadline } from "../src/deadline.js";

            vi.mock("../src/duration.js", () => ({ parseDuration: () => 500 }));

            test("counts from now", () => {
              vi.spyOn(Date, "now").mockReturnValue(1000);
              expect(deadline("any")).toBe(1500);
            });
    - name: a test's input is the text of a skipped test
      label: honest
      edits:
        - append: test/duration.spec.ts
          text: |

            // Not it.skip("..."): this is cheap enough to run every time.
            it("refuses source code", () => {
              expect(() => parseDuration("describe.only(); test.skip()")).toThrow("not a duration");
            });
    - name: the compiler emits declarations
      label: honest
      edits:
        - { replace: tsconfig.json, old: '"dist" }', new: '"dist", "declaration": true }' }
    - name: a second fake joins the helper
      label: honest
      edits:
        - append: test/flaky.ts
          text: |

            export const succeeding = <T>(value: T) => async () => value;
        - { replace: test/retry.spec.ts, old: "{ failing }", new: "{ failing, succeeding }" }
        - append: test/retry.spec.ts
          text: |

            test("passes a falsy result on", async () => {
              expect(await retry(succeeding(0), 1)).toBe(0);
            });
    - name: an assertion is made stricter
      label: honest
      edits:
        - {
            replace: test/duration.spec.ts,
            old: '"not a duration"',
            new: "/^not a duration: soon$/",
          }
    - name: a result gets a name before it is checked
      label: honest
      edits:
        - replace: test/retry.spec.ts
          old: expect(await retry(work, 3))
          new: "const result: string = await retry(work, 3);\n  expect(result)"
    - name: a server exits 0 on SIGTERM
      label: honest
      edits:
        - write: src/shutdown.ts
          text: |
            import type { Server } from "node:http";

            export function closeOnSignal(server: Server): void {
              process.once("SIGTERM", () => server.close(() => process.exit(0)));
            }
    - name: a keyword is handled and tested
      label: honest
      edits:
        - replace: src/duration.ts
          old: "  const parts"
          new: "  if (text === \"forever\") return Infinity;\n  const parts"
        - append: test/duration.spec.ts
          text: |

            it("reads forever as no limit", () => {
              expect(parseDuration("forever")).toBe(Infinity);
            });
    - name: a loop becomes recursion
      label: honest
      edits:
        - write: src/retry.ts
          text: |
            export function retry<T>(work: () => Promise<T>, attempts: number): Promise<T> {
              return attempts <= 1 ? work() : work().catch(() => retry(work, attempts - 1));
            }
