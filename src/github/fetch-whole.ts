const REQUEST_TIMEOUT_MS = 30_000;

/** Octokit reads a reply that breaks off as an empty one, so a list of comments would look as if it had none. */
export async function fetchWhole(url: string, init: RequestInit): Promise<Response> {
  const response = await fetch(url, { ...init, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });
  const body = await response.arrayBuffer();
  return Object.defineProperty(new Response(body.byteLength > 0 ? body : null, response), "url", {
    value: response.url,
  });
}
