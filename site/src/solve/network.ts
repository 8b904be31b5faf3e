// Ravi and Knight's network: a column of letters for each place in the cipher, every
// letter linked to each one in the next column, and the key as a path across it.
import { byId, fill, svg } from "../ui/dom";
import type { Key, Layout } from "./calls";

/** The network is a picture of the idea, so a long puzzle shows only its start. */
const maxColumns = 120;
/** Sizes and margins, in pixels. */
const [minColumnWidth, characterWidth, rowHeight, top, left] = [28, 8.4, 13, 34, 24];
const space = "␣";

/** Returns the puzzle's symbols in order, with null for each word break if the puzzle shows its breaks. */
function symbolSequence({ cells, spaced }: Layout): (string | null)[] {
  const all: (string | null)[] = [];
  for (const { symbol, plain } of cells) {
    if (symbol !== undefined) all.push(symbol);
    else if (spaced && all.at(-1) && /[^\p{L}'’]/u.test(plain)) all.push(null);
  }
  return all.at(-1) === null ? all.slice(0, -1) : all;
}

export function drawNetwork(layout: Layout, key: Key | undefined) {
  const all = symbolSequence(layout);
  const columns = all.slice(0, maxColumns);
  const rows = [...Array.from(layout.letters), ...(columns.includes(null) ? [space] : [])];
  const columnWidth = Math.max(
    minColumnWidth,
    ...columns.map((symbol) => Math.round(characterWidth * ((symbol?.length ?? 0) + 1))),
  );
  const x = (column: number) => left + columnWidth * (column + 0.5);
  const y = (row: number) => top + rowHeight * (row + 0.5);
  const [width, height] = [left + columnWidth * columns.length, y(rows.length) + 22];

  // Every gap between columns has the same links, so they are drawn once, as a pattern.
  const links = rows.flatMap((_, from) => rows.map((_, to) => `M0 ${y(from)}L${columnWidth} ${y(to)}`)).join("");
  const tile = (id: string, from: number, content: SVGElement) =>
    svg("pattern", { id, x: from, width: columnWidth, height, patternUnits: "userSpaceOnUse" }, content);
  const path = columns.flatMap((symbol, column) => {
    const letter = symbol === null ? space : key?.[symbol];
    return key && letter !== undefined ? [{ letter, x: x(column), y: y(rows.indexOf(letter)) }] : [];
  });

  fill(
    byId("network", HTMLElement),
    svg(
      "svg",
      {
        width,
        height,
        role: "img",
        "aria-label": `A path through the letters ${path
          .map((p) => p.letter)
          .join("")
          .replaceAll(space, " ")}`,
      },
      tile("links", x(0), svg("path", { class: "links", d: links })),
      tile("nodes", left, svg("path", { class: "nodes", d: rows.map((_, row) => `M${columnWidth / 2} ${y(row)}h0`).join("") })),
      svg("rect", { x: x(0), width: columnWidth * Math.max(columns.length - 1, 0), height, fill: "url(#links)" }),
      svg("rect", { x: left, width: width - left, height, fill: "url(#nodes)" }),
      rows.map((letter, row) => svg("text", { class: "row-name", x: 8, y: y(row) }, letter)),
      columns.map((symbol, column) => svg("text", { class: "column-name", x: x(column), y: 14 }, symbol ?? space)),
      svg("polyline", { class: "path", points: path.map((p) => `${p.x},${p.y}`).join(" ") }),
      path.map((p) => [
        svg("circle", { class: "path-node", cx: p.x, cy: p.y, r: p.letter === space ? 3 : 8 }),
        p.letter !== space && [
          svg("text", { class: "path-letter", x: p.x, y: p.y }, p.letter),
          svg("text", { class: "plain-letter", x: p.x, y: height - 14 }, p.letter),
        ],
      ]),
    ),
  );
  fill(
    byId("network-note", HTMLElement),
    "Each column is one place in the cipher, and each path across is a text. The search finds the likeliest path on which a symbol always has the same letter, and no two symbols share one.",
    columns.length < all.length && ` These are the first ${maxColumns} places.`,
  );
}
