/** What the wall can show. `boxes` kinds are ground truth, and the others predictions. */

/** @typedef {"proposal" | "false_alarm" | "miss" | "box" | "suspect"} WallKind */

/** @type {Record<WallKind, { label: string, boxes?: boolean, order: string, empty: string }>} */
export const KINDS = {
  proposal: {
    label: "Proposals",
    order: "surest first",
    empty:
      "No proposal is waiting. They appear here as the model looks at photos that are not done.",
  },
  false_alarm: {
    label: "False alarms",
    order: "surest first: accept those that the labels missed",
    empty: "On the done photos, the model found nothing that has no box.",
  },
  miss: {
    label: "Misses",
    boxes: true,
    order: "least seen by the model first",
    empty: "The model missed no box on the done photos that it has looked at.",
  },
  box: {
    label: "Boxes",
    boxes: true,
    order: "most doubted by the model first",
    empty: "There are no boxes yet. Accept some proposals, or draw boxes in a photo.",
  },
  suspect: {
    label: "Suspects",
    boxes: true,
    order: "likeliest defect first",
    empty: "No box is left to examine.",
  },
};
