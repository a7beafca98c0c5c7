import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { formatP, formatPercent, formatSeconds } from "../../shared/protocol/figures.ts";
import {
  PAGE_NAMES,
  type Score,
  type VersionSummary,
  type VersionView,
} from "../../shared/protocol/harness.ts";
import { writeVersionFolder } from "../../shared/protocol/harness-files.ts";
import { formatUsd } from "../../shared/protocol/money.ts";
import type { Stats } from "../../shared/protocol/stats.ts";
import { clip } from "../../shared/protocol/text.ts";
import { type Colors, oneLine, plain } from "../output.ts";
import { indented, paragraphs, table, titled } from "./table.ts";

function describeScore({ against, passed, cases, wins, losses, pValue }: Score): string {
  return `passed ${passed} of ${cases}; ${wins}-${losses} against ${against}, p = ${formatP(pValue)}`;
}

export function renderVersions(versions: VersionSummary[], colors: Colors): string {
  return table(
    versions.map(({ version, status, parent, score, rationale }) => [
      colors.bold(version),
      status === "active" ? colors.green(status) : status,
      colors.dim(parent ? `from ${parent}` : ""),
      clip(oneLine(rationale), 60),
      colors.dim(score ? oneLine(describeScore(score)) : ""),
    ]),
  );
}

export function renderVersion(view: VersionView, colors: Colors): string {
  const { version, status, parent, author, createdAt, score, passThreshold, roles, pages } = view;
  const facts = [
    ["parent", parent],
    ["added", createdAt && `${createdAt}, by ${author}`],
    ["score", score && describeScore(score)],
    ["passThreshold", passThreshold?.toString() ?? "the org's"],
    ...Object.entries(roles).map(([role, tuning]) => [role, JSON.stringify(tuning)]),
  ].flatMap(([name = "", value]) => (value === undefined ? [] : [[name, oneLine(value)]]));
  return paragraphs(
    `${colors.bold(version)}  ${status}\n${indented(plain(view.rationale))}`,
    table(facts, "  "),
    ...PAGE_NAMES.map((name) => titled(`${name}.md`, plain(pages[name]), colors)),
  );
}

export function diffVersions(from: VersionView, to: VersionView): string {
  const [before = {}, after = {}] = [from, to].map(({ pages, roles, passThreshold }) =>
    writeVersionFolder({ pages, roles, passThreshold }),
  );
  const patch = (name: string): string =>
    createTwoFilesPatch(
      `${from.version}/${name}`,
      `${to.version}/${name}`,
      before[name] ?? "",
      after[name] ?? "",
      undefined,
      undefined,
      { headerOptions: FILE_HEADERS_ONLY },
    );
  return Object.keys(after)
    .filter((name) => before[name] !== after[name])
    .map(patch)
    .join("");
}

export function renderStats(all: Stats[], colors: Colors): string {
  const shown = (value: number | null, format: (value: number) => string): string =>
    value === null ? "-" : format(value);
  const rows = all.map(({ version, counters, ...stats }) => [
    version,
    String(counters.goalsDone),
    String(counters.goalsFailed),
    String(counters.tasksLanded),
    shown(stats.firstPassYield, formatPercent),
    shown(stats.attemptsPerTask, (attempts) => attempts.toFixed(2)),
    shown(stats.usdPerTask, formatUsd),
    shown(stats.secondsPerTask, formatSeconds),
    shown(stats.conflictRate, formatPercent),
    shown(stats.judgeAgreement, formatPercent),
  ]);
  const heading = [
    ["", "goals", "goals", "tasks", "first", "attempts", "cost", "time", "", "judge"],
    [
      "harness",
      "done",
      "failed",
      "landed",
      "pass",
      "a task",
      "a task",
      "a task",
      "conflicts",
      "agrees",
    ],
  ];
  return table([...heading.map((row) => row.map(colors.dim)), ...rows]);
}
