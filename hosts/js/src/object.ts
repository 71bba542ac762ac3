/// <reference lib="esnext.disposable" preserve="true" />

import * as m from "./memory.js";

/** A handle that the module has just given out. */
export class Made {
  constructor(readonly handle: bigint) {}
}

const forgotten = new FinalizationRegistry((destroy: () => void) => destroy());

/** An object in the module. One that is not disposed of is freed some time after its last use. */
export abstract class NativeObject {
  /** @internal */
  readonly handle: bigint;
  /** What it was made from, which must not be collected while this is in use. */
  protected parent?: object;
  #destroy?: () => void;

  protected constructor({ handle }: Made, destroy: (handle: bigint) => number) {
    this.handle = handle;
    this.#destroy = destroyer(handle, destroy);
    forgotten.register(this, this.#destroy, this);
  }

  /** Frees it now. Using it afterwards throws an error whose status is `"stale"`. */
  dispose(): void {
    forgotten.unregister(this);
    this.#destroy?.();
    this.#destroy = undefined;
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}

/** Made out here, so that the registry holds nothing that refers to the object. */
function destroyer(handle: bigint, destroy: (handle: bigint) => number): () => void {
  return () => {
    if (m.isUsable()) m.call(() => destroy(handle));
  };
}
