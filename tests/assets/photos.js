/** A photo's state as the server sends it, with only what a test cares about spelled out. */

export const photo = (given) => ({
  id: 1,
  revision: 0,
  status: "new",
  predicted: true,
  unlabelled_classes: [],
  boxes: [],
  predictions: [],
  rejections: [],
  ...given,
});

export const box = (id, xyxy, given) => ({
  id,
  xyxy,
  class_id: 1,
  ignored: false,
  verdicts: [],
  ...given,
});

/** A proposal, unless it is `given` a box or a rejection. */
export const prediction = (id, xyxy, score, given) => ({
  id,
  xyxy,
  score,
  class_id: 1,
  verdict: "false_alarm",
  box_id: null,
  rejection_id: null,
  proposal: !(given?.box_id || given?.rejection_id),
  ...given,
});
