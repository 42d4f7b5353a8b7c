/** Clocks inside the page, so that the time to talk to the browser is not counted. */

window.probes = {
  /** Milliseconds from `act` to the frame after `isDone` first holds. `watch` sees each frame. */
  async time(act, isDone, watch = () => {}) {
    const start = performance.now();
    act();
    do {
      await new Promise(requestAnimationFrame);
      // After every other callback of this frame, and after its painting.
      await new Promise((resolve) => setTimeout(resolve));
      watch();
    } while (!isDone());
    return performance.now() - start;
  },

  press(key) {
    for (const type of ["keydown", "keyup"]) {
      document.body.dispatchEvent(new KeyboardEvent(type, { key, code: key, bubbles: true }));
    }
  },

  shows: (photoId) => document.querySelector(`#editor[data-photo="${photoId}"][data-view=sharp]`),

  open(photoId) {
    const link = Object.assign(document.createElement("a"), { href: `/?photo=${photoId}` });
    return this.time(
      () => document.body.appendChild(link).click(),
      () => this.shows(photoId),
    );
  },

  next(photoId) {
    return this.time(
      () => this.press("d"),
      () => this.shows(photoId),
    );
  },

  /** From the key to the server's acknowledgement. */
  save() {
    const [root, start] = [document.querySelector("#editor"), performance.now()];
    this.press("ArrowRight");
    if (root.dataset.save !== "saving") throw new Error("The key made no edit.");
    return new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        if (root.dataset.save !== "saved") return;
        observer.disconnect();
        resolve(performance.now() - start);
      });
      observer.observe(root, { attributes: true });
    });
  },

  /** `[milliseconds, frames with a hole]`, for a proposal that lies well inside the photo. */
  async zoom(photoId) {
    const canvas = document.querySelector("#editor .sheet.open canvas");
    const sample = new OffscreenCanvas(32, 24).getContext("2d", { willReadFrequently: true });
    let blanks = 0;
    const watch = () => {
      sample.clearRect(0, 0, 32, 24);
      sample.drawImage(canvas, 0, 0, 32, 24);
      blanks += sample
        .getImageData(0, 0, 32, 24)
        .data.some((value, i) => i % 4 === 3 && value < 128);
    };
    return [
      await this.time(
        () => this.press("Tab"),
        () => this.shows(photoId),
        watch,
      ),
      blanks,
    ];
  },

  /** From the peer's button to the first frame in which it draws another photo. */
  peerNext() {
    const before = this.lastDrawn;
    return this.time(
      () => document.querySelector("#next").click(),
      () => this.lastDrawn !== before,
    );
  },

  watchDrawing() {
    const { drawImage } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.drawImage = function (image, ...place) {
      drawImage.call(this, image, ...place);
      if (!(image.naturalWidth >= 8000) || probes.lastDrawn === image.src) return;
      // The call only queues the drawing. Reading a pixel waits for it, and so for the decode.
      this.getImageData(0, 0, 1, 1);
      probes.lastDrawn = image.src;
    };
  },

  recordFrames() {
    const frames = [];
    this.frames = frames;
    const record = (time) =>
      frames === this.frames && frames.push(time) && requestAnimationFrame(record);
    requestAnimationFrame(record);
  },

  takeFrames() {
    const { frames } = this;
    this.frames = null;
    return frames;
  },
};
