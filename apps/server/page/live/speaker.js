// The page's sound, and the clock that the face follows: the sound device's while it is on, and otherwise the system's.

export class Speaker extends EventTarget {
  /** @type {AudioContext | undefined} */
  #context;
  /** @type {Set<AudioBufferSourceNode>} */
  #scheduled = new Set();
  #wanted = false;

  constructor() {
    super();
    // A browser keeps a page silent until the user has touched it.
    for (const gesture of ["click", "keydown"])
      addEventListener(gesture, () => this.#wanted && this.#context?.resume());
  }

  /**
   * Sends `change`, as does every later change of `state`.
   * @param {boolean} wanted
   * @param {number} sampleRate The device runs at the stream's rate, so that its pieces join without clicks.
   * @returns {void}
   */
  configure(wanted, sampleRate) {
    this.silence();
    this.#wanted = wanted;
    if (wanted && this.#context?.sampleRate !== sampleRate) {
      this.#context?.close();
      this.#context = new AudioContext({ sampleRate });
      this.#context.addEventListener("statechange", () => this.dispatchEvent(new Event("change")));
    }
    this.dispatchEvent(new Event("change"));
  }

  /** @returns {"off" | "blocked" | "on"} */
  get state() {
    if (!this.#wanted) return "off";
    return this.#context?.state === "running" ? "on" : "blocked";
  }

  /** @returns {boolean} Whether any sound is still to come. */
  get busy() {
    return this.#scheduled.size > 0;
  }

  /** @returns {number} The time, in seconds, of the next sound that can be scheduled. */
  get now() {
    return this.state === "on" && this.#context ? this.#context.currentTime : performance.now() / 1000;
  }

  /** @returns {number} The time of the sound that reaches the ear now. Bluetooth puts it well behind `now`. */
  get heard() {
    if (this.state !== "on" || !this.#context) return this.now;
    const { contextTime = 0, performanceTime } = this.#context.getOutputTimestamp();
    return performanceTime
      ? Math.min(contextTime + (performance.now() - performanceTime) / 1000, this.now)
      : this.now;
  }

  /**
   * @param {string} encoded 16-bit little-endian samples, in base64
   * @param {number} at
   * @returns {void}
   */
  play(encoded, at) {
    if (this.state !== "on" || !this.#context) return;
    const { sampleRate, destination } = this.#context;
    const bytes = new DataView(Uint8Array.from(atob(encoded), (byte) => byte.charCodeAt(0)).buffer);
    const buffer = new AudioBuffer({ length: bytes.byteLength / 2, sampleRate });
    const samples = buffer.getChannelData(0);
    for (const index of samples.keys()) samples[index] = bytes.getInt16(2 * index, true) / 32768;

    const source = new AudioBufferSourceNode(this.#context, { buffer });
    source.addEventListener("ended", () => this.#scheduled.delete(source));
    source.connect(destination);
    source.start(at);
    this.#scheduled.add(source);
  }

  /** @returns {void} */
  silence() {
    for (const source of this.#scheduled) source.stop();
    this.#scheduled.clear();
  }
}
