/** A replica of the bridge's slots, fed with its deltas. docs/bridge.md gives their bytes. */

type Value = boolean | number | number[] | string;

export class Slots {
  private readonly paths = new Map<number, string>();
  private readonly values = new Map<string, Value>();

  /** A bool or a number, and 0 until it is known. */
  get(path: string) {
    return Number(this.values.get(path) ?? 0);
  }

  /** Deltas come in order over the socket, so each one follows the last. */
  apply(bytes: Uint8Array) {
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    if (view.getUint32(0) !== 0x57574401) throw new Error("not a delta of format 1");
    const isSnapshot = view.getBigUint64(24, true) === 0n;
    let at = 36;
    const take = (size: number) => (at += size) - size;
    const byte = () => view.getUint8(take(1));
    const int = () => Number(view.getBigInt64(take(8), true));
    const float = () => view.getFloat64(take(8), true);
    const text = () => new TextDecoder().decode(bytes.subarray(take(byte()), at));
    const types = [() => byte() === 1, int, float, () => [float(), float(), float()], text];
    for (let left = view.getUint32(32, true); left > 0; left--) {
      const [id, value] = [view.getUint16(take(2), true), types[byte()]()];
      if (isSnapshot) this.paths.set(id, text());
      this.values.set(this.paths.get(id) ?? "", value);
    }
  }
}
