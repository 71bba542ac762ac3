import { box, setText } from "./dom";
import { Frame, type Request } from "./protocol";

const WAITS_MS = [200, 200, 200, 400, 400, 1000, 2000, 4000];
const SILENCE_MS = 5000;

/** The socket to the world. It reconnects, and says what is wrong meanwhile. */
export class Connection {
  private socket?: WebSocket;
  private failures = 0;
  private heardAt = 0;

  constructor(private readonly receive: (frame: Frame) => void) {
    this.open();
    setInterval(() => {
      if (this.isOpen() && performance.now() - this.heardAt > SILENCE_MS) {
        report(
          "Connected, but the world is not ticking. It may be loading, or stopped in a debugger.",
        );
      }
    }, 1000);
  }

  send(request: Request) {
    if (this.isOpen()) this.socket?.send(JSON.stringify(request));
  }

  private isOpen() {
    return this.socket?.readyState === WebSocket.OPEN;
  }

  private open() {
    // The query holds the token, if the server needs one.
    const address = new URL(`socket${location.search}`, location.href);
    const socket = (this.socket = new WebSocket(address.href.replace(/^http/, "ws")));
    socket.binaryType = "arraybuffer";
    socket.onopen = () => (this.heardAt = performance.now());
    socket.onmessage = ({ data }: MessageEvent<ArrayBuffer>) => {
      [this.failures, this.heardAt] = [0, performance.now()];
      report("");
      setLive(true);
      this.send({ type: "read" });
      this.receive(new Frame(data));
    };
    socket.onclose = ({ reason }) => {
      setLive(false);
      const cause = reason
        ? `The server hung up: ${reason}.`
        : `Can't reach ${location.host}. Is the world still running?`;
      report(`${cause} Trying again…`);
      setTimeout(() => this.open(), WAITS_MS[Math.min(this.failures++, WAITS_MS.length - 1)]);
    };
  }
}

/** Whether the controls that act on the world can be used. */
export const isLive = () => document.body.classList.contains("live");

function setLive(live: boolean) {
  if (live === isLive()) return;
  document.body.classList.toggle("live", live);
  for (const group of document.querySelectorAll("fieldset")) group.disabled = !live;
}

export function report(trouble: string) {
  setText(box("status"), trouble);
  box("status").hidden = !trouble;
}
