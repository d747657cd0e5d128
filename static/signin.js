// Drops a page that has outlived its sign-in: see reader/web/signin.py.
// It is not a module, so that it runs before the page is shown.
{
  const cameBack = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
  // Back may fetch a page anew, but fills its fields with what the earlier reader typed.
  const signIn = (cameBack && history.state?.signIn) || document.currentScript.dataset.signIn;
  history.replaceState({ ...history.state, signIn }, "");
  if (sessionStorage.signIn !== signIn) sessionStorage.clear(); // of the lists that back.js keeps
  sessionStorage.signIn = signIn;

  let dropped = false;
  const isCurrent = () => {
    if (document.cookie.split("; ").includes(`signin=${signIn}`)) return true;
    if (dropped) return false;
    dropped = true;
    stop();
    sessionStorage.clear();
    document.documentElement.replaceChildren();
    location.replace("/"); // reloading an article would mark it read for whoever is signed in now
    return false;
  };

  if (cameBack) isCurrent();
  addEventListener("pageshow", ({ persisted }) => persisted && !isCurrent() && location.replace("/"));
  addEventListener("visibilitychange", () => document.hidden || isCurrent());
  setInterval(isCurrent, 1000); // for a window that stays in view
  // The answer would put the new reader's page and CSRF token under the earlier reader's hands.
  addEventListener("htmx:beforeRequest", (event) => isCurrent() || event.preventDefault());
  addEventListener("pagehide", () => document.querySelector("[data-once]")?.remove());
}
