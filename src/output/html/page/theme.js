// Light or dark: as the system prefers, until the user picks.

/** @type {Map<string, string>} */
const themeColours = new Map();

/** @param {string} name of a variable of theme.css */
export function themeColour(name) {
  let value = themeColours.get(name);
  if (!value) {
    document.head.style.color = `var(--${name})`; // only a property that takes a colour resolves light-dark()
    value = getComputedStyle(document.head).color;
    themeColours.set(name, value);
  }
  return value;
}

/** @param {boolean} isDark */
export function applyTheme(isDark) {
  document.documentElement.style.colorScheme = isDark ? "dark" : "light";
  themeColours.clear();
}
