// Requests to `coseg review`, each with the token of the page's own address.

const token = new URLSearchParams(location.search).get("token");
const STOPPED = "coseg review has stopped. Start it again and open the new address; corrections are kept.";

export function address(path, query = {}) {
  return `${path}?${new URLSearchParams({ ...query, token })}`;
}

async function request(url, method) {
  const response = await fetch(url, { method }).catch(() => null);
  if (!response || response.status === 403) throw new Error(STOPPED);
  if (response.ok) return response.json();
  if (response.status === 409) throw new Error((await response.json()).error);
  throw new Error(`The request failed (${response.status}). The terminal has the details.`);
}

export const get = (path, query) => request(address(path, query), "GET");
export const post = (path) => request(address(path), "POST");

/** Calls `listener` with the whole state, and then with each change, until the server stops. */
export async function follow(listener) {
  for (let since = -1; ; ) {
    const news = await get("/state", { since });
    since = news.status.revision;
    listener(news);
    // While a large group is redrafted, this gathers its photos into batches.
    await new Promise((resume) => setTimeout(resume, 60));
  }
}
