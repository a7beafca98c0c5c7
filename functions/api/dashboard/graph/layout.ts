import { inColumn } from "./column.ts";
import { type Box, type Drawing, GAP, type GraphNode, ROW } from "./drawing.ts";
import { type Direction, inRanks } from "./ranks.ts";

const NODE_WIDTHS = [220, 200, 184, 172, 160, 148];
const GRID_WIDTH = 184;

/** The roomiest drawing that fits. One column always does, so nothing scrolls sideways. */
export function layOut(given: GraphNode[], room: number, directions: Direction[]): Drawing {
  const ids = new Set(given.map(({ id }) => id));
  const nodes = given.map(({ id, after }) => ({
    id,
    after: [...new Set(after)].filter((one) => ids.has(one)),
  }));
  const awaited = new Set(nodes.flatMap(({ after }) => after));
  const linked = nodes.filter(({ id, after }) => after.length > 0 || awaited.has(id));
  const alone = nodes.filter((node) => !linked.includes(node));
  return withGrid(drawLinked(linked, room, directions), alone, room);
}

function drawLinked(nodes: GraphNode[], room: number, directions: Direction[]): Drawing {
  if (nodes.length === 0) return { boxes: new Map(), arrows: [], width: 0, height: 0 };
  for (const direction of directions) {
    for (const nodeWidth of NODE_WIDTHS) {
      const drawing = inRanks(nodes, direction, nodeWidth);
      if (drawing.width <= room) return drawing;
    }
  }
  return inColumn(nodes, room);
}

/** Nodes with no arrow go in rows beneath, where a rank of them could be thirty long. */
function withGrid(above: Drawing, nodes: GraphNode[], room: number): Drawing {
  if (nodes.length === 0) return above;
  const columns = Math.max(1, Math.floor((room + GAP) / (GRID_WIDTH + GAP)));
  const width = (room + GAP) / columns - GAP;
  const top = above.height === 0 ? 0 : above.height + 2 * GAP;
  const boxes = nodes.map(({ id }, at): [string, Box] => [
    id,
    { x: (at % columns) * (width + GAP), y: top + Math.floor(at / columns) * ROW, width },
  ]);
  const height = top + Math.ceil(nodes.length / columns) * ROW - GAP;
  return { boxes: new Map([...above.boxes, ...boxes]), arrows: above.arrows, width: room, height };
}
