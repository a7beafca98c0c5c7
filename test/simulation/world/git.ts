import { createHash } from "node:crypto";
import { digest } from "../../../shared/kernel/core/digest.ts";
import { checkRefRemoval } from "../checks/collection.ts";
import { goalOf } from "../checks/ledger.ts";
import { SIMULATED } from "./faults.ts";

export const TRUNK = "refs/heads/trunk";
export const WORKFLOW = ".github/workflows/ci.yml";
export const CONFLICT = "<<<<<<<";

const hashOf = (text) => createHash("sha1").update(text).digest("hex");
const kindOf = (ref) => (ref.includes("/beats/") ? "checkpoint" : "landing");

/** A repository in memory. A tree is flat, and a file is merged whole. */
export class Git {
  trees = new Map();
  commits = new Map();
  refs = new Map();
  /** The commits that the remote has. The others exist only on some runner. */
  pushed = new Set();
  /** The commits that people took out of the trunk, each with the time. */
  removed = new Map();
  isProtected = false;

  /** With `hasWorkflow`, people's pushes change a workflow file, which runners may not push. */
  constructor(world, { hasWorkflow }) {
    Object.assign(this, { world, hasWorkflow });
    this.isAtomic = world.random.chance(0.85);
    const files = { README: "A project", ...(hasWorkflow && { [WORKFLOW]: "The first" }) };
    this.move(TRUNK, this.commit(this.tree(files), [], "Begin"));
  }

  tree(files) {
    const id = hashOf(JSON.stringify(Object.entries(files).sort()));
    this.trees.set(id, files);
    return id;
  }

  commit(tree, parents, message) {
    const id = hashOf(`commit ${this.commits.size}`);
    // Oldest first.
    const history = new Set([
      ...parents.flatMap((parent) => [...this.commits.get(parent).history]),
      id,
    ]);
    this.commits.set(id, { tree, parents, message, history, number: this.commits.size });
    return id;
  }

  treeOf(commit) {
    return this.commits.get(commit).tree;
  }

  filesOf(commit) {
    return this.trees.get(this.treeOf(commit));
  }

  contains(commit, ancestor) {
    return this.commits.get(commit).history.has(ancestor);
  }

  mergeBase(ours, theirs) {
    const shared = [...this.commits.get(ours).history].filter((one) => this.contains(theirs, one));
    return shared.sort((a, b) => this.commits.get(a).number - this.commits.get(b).number).at(-1);
  }

  merge(ours, theirs) {
    const latest = this.mergeBase(ours, theirs);
    const [base, left, right] = [latest, ours, theirs].map((commit) => this.filesOf(commit));
    const [files, conflicts] = [{}, []];
    for (const name of new Set([...Object.keys(left), ...Object.keys(right)])) {
      let text = left[name] === base[name] ? right[name] : left[name];
      if (right[name] !== base[name] && right[name] !== text) {
        text = CONFLICT;
        conflicts.push(name);
      }
      if (text !== undefined) files[name] = text;
    }
    return { tree: this.tree(files), conflicts };
  }

  resolve(revision = TRUNK) {
    return this.refs.get(revision) ?? this.refs.get(`refs/heads/${revision}`);
  }

  move(ref, commit) {
    this.refs.set(ref, commit);
    for (const one of this.commits.get(commit).history) this.pushed.add(one);
  }

  matching(patterns) {
    const fits = (ref) => (pattern) =>
      pattern.endsWith("*") ? ref.startsWith(pattern.slice(0, -1)) : ref === pattern;
    return new Map([...this.refs].filter(([ref]) => patterns.some(fits(ref))));
  }

  /** The commit that a goal's shelf has by this name, which is a commit's or a ref's. */
  onShelf(goal, name) {
    const blob = this.world.blobs.get(`goals/${goal}/shelf/${digest(name)}`);
    return blob && JSON.parse(blob).commit;
  }

  /** Whether it is on a goal's shelf, by itself or in another's history. */
  isShelved(goal, commit) {
    return [...this.commits.keys()].some(
      (id) => this.contains(id, commit) && this.onShelf(goal, id),
    );
  }

  reach(process, action) {
    return process.effect(() => {
      if (this.world.faults.isOut("git is down")) throw new Error(`${SIMULATED}git is down`);
      return action();
    });
  }

  /** As `gc` does it. Gives the refusals. */
  deleteIfAt(refs) {
    const refusals = new Map();
    for (const [ref, commit] of refs) {
      if (this.refs.get(ref) === commit) {
        checkRefRemoval(this.world, ref, commit);
        this.refs.delete(ref);
      } else refusals.set(ref, "stale info");
    }
    this.world.faults.mayThrow("a push lands and then times out");
    return refusals;
  }

  /** The runner's `Remote`. */
  remoteFor(process, { beat, shelved }) {
    const { world } = this;
    const onShelf = (name) => shelved && this.onShelf(goalOf(beat), name);
    const unshelved = new Set();
    const isLacking = (commit) => !this.pushed.has(commit) && !unshelved.has(commit);
    process.connectedAt = world.now;
    const reach =
      (action) =>
      (...args) =>
        this.reach(process, () => action(...args));
    return {
      fetch: reach((...commits) => {
        // The API's `unshelve` refuses a beat that has ended.
        if (shelved && commits.some(isLacking) && world.ledger.beats.get(beat).end)
          throw new Error(`${SIMULATED}the lease is lost`);
        for (const commit of commits.filter(onShelf))
          for (const one of this.commits.get(commit).history) unshelved.add(one);
        const lost = commits.find(isLacking);
        if (lost)
          world.fail("no work is lost", `${process.name} needs ${lost}, which was never pushed`);
      }),
      refs: reach((...patterns) => {
        const kept = patterns.filter(onShelf).map((ref) => [ref, onShelf(ref)]);
        return new Map([...this.matching(patterns), ...kept]);
      }),
      deleteRefs: reach((...patterns) => {
        for (const ref of this.matching(patterns).keys()) this.refs.delete(ref);
      }),
      tryPush: reach((to, ref) => {
        const from = this.refs.get(ref);
        if (!this.contains(to, from ?? to)) return `${ref} [rejected] (non-fast-forward)`;
        return this.send(process, [{ ref, from, to }]);
      }),
      trySwap: reach((...swaps) => this.send(process, swaps)),
      isAtomic: reach(() => this.isAtomic),
    };
  }

  /** A push may outlive its runner, and its runner's lease. */
  send(process, swaps) {
    const { faults, random, scheduler } = this.world;
    if (swaps.length > 1 && !this.isAtomic) throw new Error("This host has no atomic push.");
    if (faults.strikes(`a ${kindOf(swaps[0].ref)} times out and lands later`)) {
      scheduler.after(random.between(0, random.pick([5000, 60_000, 300_000])), () => {
        const refusal = this.receive(process, swaps);
        if (swaps.length > 1) this.world.note(`a late push is ${refusal ? "refused" : "taken"}`);
      });
      throw new Error(`${SIMULATED}a push timed out`);
    }
    const refusal = this.receive(process, swaps);
    if (refusal === undefined) faults.mayThrow("a push lands and then times out");
    return refusal;
  }

  receive(process, swaps) {
    const stale = swaps.find(({ ref, from }) => this.refs.get(ref) !== from);
    if (stale !== undefined) return `${stale.ref} [rejected] (stale info)`;
    if (this.isProtected && swaps.some(({ ref }) => ref === TRUNK))
      return `${TRUNK} [remote rejected] (protected)`;
    const old = swaps.find(({ to }) => this.hasOldWorkflow(to));
    if (old !== undefined) {
      this.world.note(`a ${kindOf(old.ref)} has an old workflow file`);
      return `${old.ref} [remote rejected] (refusing to allow an App to create or update workflow)`;
    }
    for (const { ref, to } of swaps) {
      this.world.pushing(process, ref, to);
      this.move(ref, to);
    }
    return undefined;
  }

  /** By the strictest account of GitHub's rule, in which only the trunk's file counts. */
  hasOldWorkflow(commit) {
    const text = this.filesOf(commit)[WORKFLOW];
    return text !== undefined && text !== this.filesOf(this.resolve(TRUNK))[WORKFLOW];
  }

  /** The runner's `Mirror`, with the few commands by which it merges. */
  mirror() {
    const state = {};
    const list = (names) => names.map((name) => `${name}\0`).join("");
    const describe = (id) => `${id}\ndev\ndev@downbeat.invalid\n${this.commits.get(id).message}`;
    const commands = {
      "update-ref": (args) => Object.assign(state, { theirs: args.at(-1) }),
      checkout: (args) => Object.assign(state, { ours: args.at(-1) }),
      merge: () => Object.assign(state, this.merge(state.ours, state.theirs)),
      diff: (args) => list(args.includes("--raw") ? [] : state.conflicts),
      "diff-tree": (args) => {
        const unresolved = this.unresolvedIn(args.at(-1));
        const entry = (name) =>
          `:100644 100644 old ${unresolved.includes(name) ? "marked" : "new"} M`;
        return list(this.changedPaths(...args.slice(-2)).flatMap((name) => [entry(name), name]));
      },
      add: () => undefined,
      // A file is merged whole, so a conflict has no lines of the base's in it.
      "cat-file": () => undefined,
      log: (args) => list(this.firstParents(...args.at(-1).split("..")).map(describe)),
      show: (args) => {
        const [subject, , ...body] = this.commits.get(args.at(-1)).message.split("\n");
        return args.includes("--format=%b") ? body.join("\n") : subject;
      },
      "merge-base": ([, ours, theirs]) => this.mergeBase(ours, theirs),
      "rev-list": (args) => {
        const at = args.indexOf("--");
        const edits = (id) => this.changedPaths(this.commits.get(id).parents[0], id);
        return this.firstParents(...args[at - 1].split(".."))
          .filter((id) => edits(id).some((name) => args.includes(name, at + 1)))
          .join("\n");
      },
      mktree: () => this.tree({}),
      "write-tree": () => state.tree,
      grep: (args) => list(this.unresolvedIn(args.at(-1)).map((name) => `${args.at(-1)}:${name}`)),
    };
    return {
      isKnownToContain: async (commit, ancestor) => this.contains(commit, ancestor),
      requireHistoryOf: async () => undefined,
      contains: async (commit, ancestor) => this.contains(commit, ancestor),
      changedPaths: async (base, commit) => this.changedPaths(base, commit),
      treeOf: async (commit) => this.treeOf(commit),
      commit: async (tree, parents, message) => this.commit(tree, parents, message),
      checkedGit: async () => ({ stdout: "a diff", bytes: Buffer.alloc(0), droppedBytes: 0 }),
      verbatim: (action) => action(),
      stream: (_, { input }) => [Buffer.from(input.replace("marked", ">>>>>>> downbeat-landed"))],
      narrow: async (scratch) => scratch,
      withScratch: (action) => action({ cwd: "" }),
      tree: async (commit) => ({ paths: Object.keys(this.filesOf(commit)) }),
      entries: async (commit) =>
        Object.entries(this.filesOf(commit)).map(([path, id]) => ({ path, id })),
      paths: async (args) => commands[args[0]](args).split("\0").filter(Boolean),
      git: async (args, extras) => commands[args[0]](args, extras),
      tryGit: async (args) => {
        const stdout = commands[args[0]](args);
        return { exitCode: args[0] === "merge" && state.conflicts.length > 0 ? 1 : 0, stdout };
      },
    };
  }

  /** Oldest first. */
  firstParents(since, commit) {
    if (commit === undefined || this.contains(since, commit)) return [];
    return [...this.firstParents(since, this.commits.get(commit).parents[0]), commit];
  }

  changedPaths(base, commit) {
    const [before, after] = [base ? this.filesOf(base) : {}, this.filesOf(commit)];
    return Object.keys({ ...before, ...after }).filter((name) => before[name] !== after[name]);
  }

  unresolvedIn(commit) {
    const files = this.filesOf(commit);
    return Object.keys(files).filter((name) => files[name] === CONFLICT);
  }
}
