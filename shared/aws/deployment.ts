import { createHash } from "node:crypto";
import * as z from "zod";

// What the stack and the functions must agree on.

export const CONTAINER_NAME = "downbeat";
export const PROXY_PORT = 3128;
/** The `startedBy` of the egress proxy's task. A runner's is its beat. */
export const PROXY_STARTED_BY = "egress-proxy";
/** ECS's `stopCode` for a task that was told to stop. */
export const STOPPED_ON_REQUEST = "UserInitiated";
export const TIMER_PREFIX = "timer-";

/** GuardDuty adds a container of its own to each task, at any place in the list. */
export function ourContainer<Container extends { name?: string }>(
  containers: Container[] = [],
): Container | undefined {
  return containers.find(({ name }) => name === CONTAINER_NAME);
}

/** How one kind of task is started. */
export const Placement = z.object({
  family: z.string().min(1),
  image: z.string().min(1),
  subnets: z.array(z.string()).min(1),
  securityGroup: z.string().min(1),
  publicIp: z.boolean(),
  spot: z.boolean(),
  vcpus: z.number(),
  usdPerHour: z.number(),
});
export type Placement = z.infer<typeof Placement>;

/** The variable `DOWNBEAT_FLEET`, as JSON. */
export const Fleet = z.object({
  cluster: z.string().min(1),
  runner: Placement,
  /** The images that repositories may name, each with a hash of what was built on it. */
  images: z.record(z.string(), z.string()).default({}),
  /** In a sealed network. */
  egress: z
    .object({ proxy: Placement, seedSecret: z.string().min(1), idleSeconds: z.number() })
    .optional(),
});
export type Fleet = z.infer<typeof Fleet>;

/** The end of the family of the runners on a repository's own image. */
export function suffixFor(image: string): string {
  return `-${createHash("sha256").update(image).digest("hex").slice(0, 8)}`;
}

/** A text that changes with the programs of the runners on an image, or on the usual one. */
export function buildOf(
  { runner, images }: Pick<Fleet, "runner" | "images">,
  image?: string,
): string {
  return image === undefined ? runner.image : String(images[image]);
}

/** Where in the bucket the setup cache is. */
export const CACHE_PREFIX = "cache/";
