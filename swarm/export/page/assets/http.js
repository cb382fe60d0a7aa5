// Requests to the server that served this page. The token came in the address, and the answer set a cookie with it.

let token = new URLSearchParams(location.search).get("token");

/** Paths are relative to the server's root, which a proxy may have moved. */
const address = (path) => `${data.served.root}${path}`;
const linkTo = (path) => `${address(path)}${token ? `?token=${encodeURIComponent(token)}` : ""}`;

/** Gives {status, body}. The status is 0 if the server did not answer. */
async function request(method, path, content) {
  const isForm = content instanceof FormData;
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  if (content && !isForm) headers["Content-Type"] = "application/json";
  try {
    const answer = await fetch(address(path), { method, headers, body: isForm ? content : JSON.stringify(content) });
    return { status: answer.status, body: await answer.json().catch(() => ({})) };
  } catch {
    return { status: 0, body: {} };
  }
}

const isDone = ({ status }) => status >= 200 && status < 300;
const complaint = ({ status, body }) => (status === 401 ? say("signed out") : (body.error ?? say("no server")));

/** Where cookies work, the token leaves the address bar, so that a copied link does not pass it on. */
async function hideToken() {
  if (!token || !(await fetch(address("openapi.json"), { method: "HEAD" }).catch(() => null))?.ok) return;
  token = null;
  history.replaceState(history.state, "", location.pathname + location.hash);
}

/** Calls it again so long after it has ended, while the page is in view. */
async function poll(work, milliseconds) {
  if (!document.hidden) await work();
  setTimeout(poll, milliseconds(), work, milliseconds);
}
