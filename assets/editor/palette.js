// None is red, which is the predictions' colour.
const COLOURS = [
  "#2563eb",
  "#0d9488",
  "#9333ea",
  "#ca8a04",
  "#65a30d",
  "#db2777",
  "#0891b2",
  "#78716c",
];

/**
 * A class's own colour, or else one that follows from its id.
 * @param {{ id: number, colour?: string | null }} labelClass
 */
export function colourOf({ id, colour }) {
  return colour ?? COLOURS[(id - 1) % COLOURS.length];
}
