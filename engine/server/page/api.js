// Calls to the server.

// Not a cookie: browsers send those to every port of a host.
const TOKEN = "termdex-token";

export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const keepToken = (token) => localStorage.setItem(TOKEN, token);
export const hasToken = () => localStorage.getItem(TOKEN) !== null;

/** A path with a query string. A list repeats its name, and an absent value is left out. */
export function url(path, parameters = {}) {
  const pairs = Object.entries(parameters)
    .flatMap(([name, value]) => [value].flat().map((each) => [name, each]))
    .filter(([, value]) => value !== null && value !== undefined);
  return pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path;
}

async function call(method, path, parameters, { body, type, signal } = {}) {
  const headers = new Headers(type ? { "Content-Type": type } : {});
  if (hasToken()) headers.set("Authorization", `Bearer ${localStorage.getItem(TOKEN)}`);
  let response;
  try {
    response = await fetch(url(`/api/${path}`, parameters), { method, headers, body, signal });
  } catch (error) {
    if (signal?.aborted) throw error;
    throw new ApiError(0, "the server does not answer; check that `termdex serve` is running");
  }
  if (response.ok) return response.json();
  const { error } = await response.json().catch(() => ({}));
  throw new ApiError(response.status, error ?? `the server answered ${response.status}`);
}

export const get = (path, parameters, signal) => call("GET", path, parameters, { signal });

export const remove = (path, parameters) => call("DELETE", path, parameters);

export const post = (path, value, signal) =>
  call("POST", path, {}, { body: JSON.stringify(value), type: "application/json", signal });

export const upload = (path, parameters, file) =>
  call("POST", path, parameters, { body: file, type: "application/octet-stream" });
