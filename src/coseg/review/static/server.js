// Requests to `coseg review`, each with the token of the page's own address.

const token = new URLSearchParams(location.search).get("token");
const PAUSE = 400;
const PATIENCE = 3; // So many failures in a row are more than a dropped connection.

class Unreachable extends Error {}
const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

export function address(path, query = {}) {
  return `${path}?${new URLSearchParams({ ...query, token })}`;
}

async function attempt(url, options) {
  const response = await fetch(url, options).catch(() => null);
  // Another review has another token.
  if (!response || response.status === 403) throw new Unreachable();
  if (!response.ok && response.status !== 409) {
    throw new Error(`The request failed (${response.status}). The terminal has the details.`);
  }
  const answer = await response.json().catch(() => Promise.reject(new Unreachable()));
  if (answer.error) throw new Error(answer.error);
  return answer;
}

/** Asks until the server answers. */
async function request(url, options, onSilence) {
  for (let failures = 1; ; failures++) {
    try {
      return await attempt(url, options);
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error;
      if (failures >= PATIENCE) onSilence?.();
      await pause(PAUSE * Math.min(failures, 5));
    }
  }
}

export const get = (path) => request(address(path));

/** Calls `listener` with the whole state, and then with each change. */
export async function follow(listener, onSilence) {
  for (let since = -1; ; ) {
    const news = await request(address("/state", { since }), {}, onSilence);
    since = news.status.revision;
    listener(news);
    // While a large group is redrafted, this gathers its photos into batches.
    await pause(60);
  }
}

/**
 * The actions that the server has yet to answer, which go out one at a time and in order.
 * A page that is left sends them all, and one that is reloaded repeats them: none is done twice.
 */
export class Outbox {
  waiting = JSON.parse(sessionStorage.getItem(token)) ?? [];
  #onAnswer;

  constructor(onAnswer) {
    this.#onAnswer = onAnswer;
    // Firefox can drop what is sent as late as `pagehide`, and phones may skip `beforeunload`.
    for (const leaving of ["beforeunload", "pagehide"]) {
      addEventListener(leaving, () => {
        if (!this.waiting.length) return;
        navigator.sendBeacon(address("/actions"), JSON.stringify(this.waiting));
      });
    }
    this.#deliver();
  }

  send(action) {
    this.waiting.push({ ...action, id: crypto.randomUUID() });
    this.#store();
    if (this.waiting.length === 1) this.#deliver();
  }

  #store() {
    sessionStorage.setItem(token, JSON.stringify(this.waiting));
  }

  async #deliver() {
    while (this.waiting.length) {
      const options = { method: "POST", body: JSON.stringify(this.waiting.slice(0, 1)) };
      const answer = await request(address("/actions"), options).catch((error) => ({ error }));
      const action = this.waiting.shift();
      this.#store();
      this.#onAnswer(action, answer);
    }
  }
}
