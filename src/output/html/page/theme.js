// Light or dark: as the system prefers, until the user picks.

/** @type {Map<string, string>} */
const themeColours = new Map();

/** @param {string} name of a variable of theme.css */
export function themeColour(name) {
  let value = themeColours.get(name);
  if (!value) {
    value = getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
    themeColours.set(name, value);
  }
  return value;
}

/** @param {boolean} isDark */
export function applyTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  themeColours.clear();
}
