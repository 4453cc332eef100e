import { byId, clamp, element } from "./dom.js";

// The one tooltip. It is a live region, so it also tells a screen reader where the keyboard is in a canvas.

/**
 * @param {{x: number, y: number}} at in the window
 * @param {string} heading
 * @param {string[]} lines empty ones are skipped
 */
export function showTooltip(at, heading, lines) {
  const tooltip = byId("tooltip");
  tooltip.replaceChildren(
    element("strong", "", heading),
    ...lines.filter(Boolean).map((line) => element("div", "", line)),
  );
  tooltip.hidden = false;
  const below = at.y + 16;
  const fitsBelow = below + tooltip.offsetHeight < innerHeight;
  tooltip.style.left = `${clamp(at.x + 12, 0, innerWidth - tooltip.offsetWidth - 8)}px`;
  tooltip.style.top = `${fitsBelow ? below : Math.max(0, at.y - tooltip.offsetHeight - 20)}px`;
}

export function hideTooltip() {
  byId("tooltip").hidden = true;
}
