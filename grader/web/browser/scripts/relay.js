// A service worker for browsers that cannot suspend WebAssembly. The engine blocks on a request
// to this file, and we fetch the answer from its page. All other requests pass untouched.

addEventListener("install", () => skipWaiting());
addEventListener("activate", (event) => event.waitUntil(clients.claim()));
// After a forced reload, a page has no service worker until one claims it.
addEventListener("message", (event) => event.waitUntil(clients.claim()));

async function answerFromPage(request) {
  const text = await request.text();
  const channel = new BroadcastChannel(request.url);
  const answer = await new Promise((resolve) => {
    channel.onmessage = ({ data }) => resolve(data);
    channel.postMessage(text);
  });
  channel.close();
  return new Response(answer);
}

addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.method === "POST" && request.url.startsWith(`${location.href}?`)) {
    event.respondWith(answerFromPage(request));
  }
});
