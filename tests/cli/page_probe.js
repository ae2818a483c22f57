// Runs before the page's own scripts, and records the sound that it schedules and the poses that it shows.
window.probe = { sounds: [], poses: [] };

let device;
let latestFrame;

window.WebSocket = class extends WebSocket {
  constructor(...options) {
    super(...options);
    this.addEventListener("message", ({ data }) => {
      const message = JSON.parse(data);
      if (message.type === "frame") latestFrame = message;
    });
  }
};

const { start } = AudioBufferSourceNode.prototype;
AudioBufferSourceNode.prototype.start = function (at) {
  device = this.context;
  const peak = Math.max(...this.buffer.getChannelData(0));
  probe.sounds.push({ at, seconds: this.buffer.duration, peak, values: latestFrame.values });
  start.call(this, at);
};

customElements.whenDefined("mien-face").then((Face) => {
  const { get, set } = Object.getOwnPropertyDescriptor(Face.prototype, "pose");
  Object.defineProperty(Face.prototype, "pose", {
    get,
    set(pose) {
      const stamp = device?.getOutputTimestamp();
      const heardAt = stamp && stamp.contextTime + (performance.now() - stamp.performanceTime) / 1000;
      if (this.id === "face") probe.poses.push({ ...pose, heardAt, values: Object.values(pose) });
      set.call(this, pose);
    },
  });
});
