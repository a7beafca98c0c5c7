export const AUDITOR = {
  name: "security-auditor",
  description: "Looks for holes",
  outcome: "finding",
  access: "read",
  done: ["review: Each hole names a file", "command: ./scan"],
  prompt: "Find holes.",
};

/** One of everything that an export holds, with texts that YAML or Markdown could mistake. */
export async function shapeOrg(api) {
  const hire = (name, role, more) => api.hire({ body: { name, role, ...more } });
  await api.defineRole({
    query: {},
    body: {
      ...AUDITOR,
      description: "yes: #1, 10\u00A0km and 🎼",
      prompt: "---\nFind holes.\n\n    Indented\n---",
      env: { SCAN_TOKEN: "ref:secret/SCAN", LEVEL: "010" },
      routines: [
        { name: "weekly", intent: "Audit\n---\n{{date}}", schedule: "cron 0 9 * * 1" },
        { name: "daily", intent: "Glance", schedule: "daily 8:00" },
      ],
    },
  });
  await api.patchConfig({
    body: {
      concurrency: 7,
      oversight: { gates: ["plan"] },
      roles: { "security-auditor": { model: "null" } },
    },
  });
  await hire("zed", "manager", { reportsTo: "lead" });
  await hire("sam", "security-auditor", { reportsTo: "zed", slots: 2 });
  await hire("old", "security-auditor", { reportsTo: "zed" });
  await api.terminate({ params: { id: "old" } });
  await api.terminate({ params: { id: "tuner" } });
  await api.editEmployee({ params: { id: "dev" }, body: { paused: true, reportsTo: "zed" } });
  await api.setBudget({ params: { id: "sam" }, body: { usd: 12.5, window: "week" } });
  await api.setBudget({ params: { id: "org" }, body: { usd: 0.07 } });
}
