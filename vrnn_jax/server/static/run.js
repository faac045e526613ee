// One order and its task. The server may drop a task at any time, and then it is run again.
import { ask } from "/requests.js";

const PATIENCE = 8; // Failed status requests in a row.
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export class Run {
  stopped = false;

  // `hooks` has started(id), progress(state) and ready(), which restores the corrections.
  constructor(order, id, hooks) {
    Object.assign(this, { order, id, hooks });
  }

  cancel() {
    this.stopped = true;
    if (this.id) ask(`/v1/tasks/${this.id}`, "DELETE").catch(() => {});
  }

  async finish() {
    for (let wait = 40, failures = 0; !this.stopped; wait = Math.min(1.5 * wait, 500)) {
      if (!this.id) await this.#start();
      try {
        this.state = await (await ask(`/v1/tasks/${this.id}`)).json();
        failures = 0;
      } catch (error) {
        if (++failures > PATIENCE) throw error;
        if (error.status === 404) this.id = null;
        else await pause(250 * failures);
        continue;
      }
      if (this.stopped) break;
      if (this.state.state === "done") return this.hooks.ready();
      if (this.state.state === "failed") throw Object.assign(new Error(this.state.error.message), this.state.error);
      if (this.state.state === "cancelled") this.id = null;
      else this.hooks.progress(this.state);
      await pause(wait);
    }
    throw new Error("Cancelled.");
  }

  async #start() {
    this.id = (await (await ask("/v1/tasks", "POST", this.order)).json()).id;
    if (this.stopped) this.cancel();
    else await this.hooks.started(this.id);
  }

  async ask(path, method, body) {
    try {
      return await ask(`/v1/tasks/${this.id}/${path}`, method, body);
    } catch (error) {
      if (error.status !== 404) throw error;
      await this.finish();
      return ask(`/v1/tasks/${this.id}/${path}`, method, body);
    }
  }
}
