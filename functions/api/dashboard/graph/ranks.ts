import dagre from "@dagrejs/dagre";
import {
  type Box,
  type Drawing,
  edgesOf,
  GAP,
  type GraphNode,
  NODE_HEIGHT,
  type Point,
} from "./drawing.ts";

export type Direction = "LR" | "TB";

const RANK_GAP = 48;
/** An arrow ends with a straight piece, for its head to sit on. */
const HEAD = 8;

export function inRanks(nodes: GraphNode[], rankdir: Direction, width: number): Drawing {
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({ rankdir, nodesep: GAP, edgesep: GAP / 2, ranksep: RANK_GAP });
  for (const { id } of nodes) graph.setNode(id, { width, height: NODE_HEIGHT });
  // dagre puts the last of equals first.
  for (const [from, to] of edgesOf(nodes).reverse()) graph.setEdge(from, to, {});
  dagre.layout(graph);

  const reach = (rankdir === "LR" ? width : NODE_HEIGHT) / 2;
  const along = ({ x, y }: Point, by: number): Point =>
    rankdir === "LR" ? { x: x + by, y } : { x, y: y + by };
  const arrows = edgesOf(nodes).map(([from, to]) => {
    // dagre gives a point in each gap, and one in each rank that the arrow passes through.
    const points: Point[] = graph.edge(from, to).points.slice(1, -1);
    const passes = points
      .filter((_, at) => at % 2 === 1)
      .flatMap((one) => [along(one, -reach), along(one, reach)]);
    const end = [-reach - HEAD, -reach].map((by) => along(graph.node(to), by));
    return { from, to, path: curve([along(graph.node(from), reach), ...passes, ...end], rankdir) };
  });
  const boxes = nodes.map(({ id }): [string, Box] => {
    const { x, y } = graph.node(id);
    return [id, { x: x - width / 2, y: y - NODE_HEIGHT / 2, width }];
  });
  const size = graph.graph();
  return { boxes: new Map(boxes), arrows, width: size.width, height: size.height };
}

function curve(points: Point[], direction: Direction): string {
  const steps = points.map(({ x, y }, at) => {
    const from = points[at - 1];
    if (from === undefined) return `M${x},${y}`;
    const [midX, midY] = [(from.x + x) / 2, (from.y + y) / 2];
    const handles =
      direction === "LR" ? `${midX},${from.y} ${midX},${y}` : `${from.x},${midY} ${x},${midY}`;
    return `C${handles} ${x},${y}`;
  });
  return steps.join("");
}
