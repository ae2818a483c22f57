import { byId } from "./dom.js";
import { recall, remember } from "./storage.js";

/**
 * Runs a tab list as the ARIA Authoring Practices describe it. A panel gets the events `show` and `hide`.
 * @type {(list: HTMLElement) => void}
 */
export function setUpTabs(list) {
  const tabs = [...list.querySelectorAll("button")];

  /** @type {(chosen: HTMLElement) => void} */
  function select(chosen) {
    for (const tab of tabs) {
      const panel = byId(tab.getAttribute("aria-controls") ?? "", HTMLElement);
      tab.setAttribute("aria-selected", String(tab === chosen));
      tab.tabIndex = tab === chosen ? 0 : -1;
      panel.hidden = tab !== chosen;
      panel.dispatchEvent(new Event(panel.hidden ? "hide" : "show"));
    }
    remember("sessionStorage", "tab", chosen.id);
  }

  for (const [index, tab] of tabs.entries()) {
    tab.addEventListener("click", () => select(tab));
    tab.addEventListener("keydown", (event) => {
      const next = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 }[event.key];
      if (next === undefined) return;
      event.preventDefault();
      const chosen = tabs[(next + tabs.length) % tabs.length];
      select(chosen);
      chosen.focus();
    });
  }
  select(tabs.find((tab) => tab.id === recall("sessionStorage", "tab", "")) ?? tabs[0]);
}
