// Runs a RegExp in a worker. One that backtracks badly cannot be interrupted, but its worker can be ended.

const TIME_LIMIT_S = 5;
const WORKER_SCRIPT = "onmessage = ({ data }) => postMessage(data.texts.map((text) => data.pattern.exec(text)));";

export class Matcher {
  #script = URL.createObjectURL(new Blob([WORKER_SCRIPT], { type: "text/javascript" }));
  /** @type {Worker | undefined} */
  #worker;
  #timer = 0;

  /**
   * @param {RegExp} pattern
   * @param {string[]} texts
   * @returns {Promise<(string[] | null)[]>} for each text, the match and its captures
   */
  match(pattern, texts) {
    const worker = (this.#worker = new Worker(this.#script));
    worker.postMessage({ pattern, texts });
    return new Promise((resolve, reject) => {
      const giveUp = () => reject(new SyntaxError("it takes too long; avoid a repeat within a repeat, as in (\\w+)+"));
      this.#timer = window.setTimeout(giveUp, 1000 * TIME_LIMIT_S);
      worker.onerror = giveUp;
      worker.onmessage = ({ data }) => resolve(data);
    }).finally(() => this.cancel());
  }

  /** The promise of the match that is under way will never settle. */
  cancel() {
    this.#worker?.terminate();
    clearTimeout(this.#timer);
  }
}
