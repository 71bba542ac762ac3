import type { Status } from "./generated/types.js";

/**
 * A call has failed. The message names the place and the cause. After the status `"panic"`, the
 * module has stopped for good, and every later call throws that too.
 */
export class WayworldError extends Error {
  override readonly name = "WayworldError";

  constructor(
    /** What sort of thing went wrong. */
    readonly status: Status,
    message: string,
  ) {
    super(message);
  }
}
