import { type Drawing, edgesOf, GAP, type GraphNode, NODE_HEIGHT, ROW } from "./drawing.ts";

const LANE = 7;
/** Between the nearest lane and the nodes. */
const MARGIN = 18;
const MAX_LANES_WIDTH = 80;

/** Each node comes after those that it waits for, and the arrows run in lanes beside them. */
export function inColumn(nodes: GraphNode[], room: number): Drawing {
  const rows = inOrder(nodes);
  const lanes = assignLanes(nodes, rows);
  const outermost = Math.max(1, ...lanes.values());
  const step = Math.min(LANE, MAX_LANES_WIDTH / outermost);
  const left = outermost * step + MARGIN;
  const top = (id: string): number => rows.indexOf(id) * ROW;
  const arrows = edgesOf(nodes).map(([from, to]) => {
    const [start, end] = [top(from) + NODE_HEIGHT * 0.7, top(to) + NODE_HEIGHT * 0.3];
    const x = left - MARGIN - (lanes.get(from) ?? 0) * step;
    return { from, to, path: `M${left},${start}H${x + 8}q-8,0 -8,8V${end - 8}q0,8 8,8H${left}` };
  });
  const boxes = new Map(rows.map((id) => [id, { x: left, y: top(id), width: room - left }]));
  return { boxes, arrows, width: room, height: rows.length * ROW - GAP };
}

function inOrder(nodes: GraphNode[]): string[] {
  const order = new Set<string>();
  const place = (id: string): void => {
    if (order.has(id)) return;
    nodes.find((node) => node.id === id)?.after.forEach(place);
    order.add(id);
  };
  for (const { id } of nodes) place(id);
  return [...order];
}

/** The arrows from one node share a lane, and no others run in it alongside them. */
function assignLanes(nodes: GraphNode[], rows: string[]): Map<string, number> {
  const spans = rows.flatMap((id, first) => {
    const followers = nodes.filter(({ after }) => after.includes(id));
    const last = Math.max(first, ...followers.map((one) => rows.indexOf(one.id)));
    return last > first ? { id, first, last } : [];
  });
  const lanes = new Map<string, number>();
  for (const { id, first, last } of spans.toSorted(
    (a, b) => a.last - a.first - (b.last - b.first),
  )) {
    const alongside = spans.filter((other) => other.first < last && first < other.last);
    let lane = 0;
    while (alongside.some((other) => lanes.get(other.id) === lane)) lane++;
    lanes.set(id, lane);
  }
  return lanes;
}
