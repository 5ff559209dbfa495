// Line icons, on a grid of 24.

const PATHS = {
  alert: "M12 4 2.5 20h19zM12 10v4m0 3v.01",
  attach: "m20 11-8.5 8.5a5 5 0 0 1-7-7L13 4a3.4 3.4 0 0 1 5 5l-8.5 8.3a1.7 1.7 0 0 1-2.4-2.4L15 7",
  chart: "M4 4v16h16M9 16v-5m4.5 5V7m4.5 9v-3",
  chat: "M4 5h16v11H10l-4 4v-4H4z",
  check: "m5 12.5 4.5 4.5L19 7",
  close: "M6 6l12 12M18 6 6 18",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  edit: "m4 20 1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
  file: "M6 3h8l4 4v14H6zM14 3v4h4",
  inbox: "M3 13 6 5h12l3 8v6H3zM3 13h5l1 3h6l1-3h5",
  leave: "M10 4H5v16h5M10 12h10m-4-4 4 4-4 4",
  memory: "M6 4h12v17l-6-4-6 4z",
  menu: "M4 7h16M4 12h16M4 17h16",
  pin: "M9 3h6v6l3 5H6l3-5zM12 14v7",
  plus: "M12 5v14M5 12h14",
  runs: "M3 12h4l3-7 4 14 3-7h4",
  send: "M12 19V5m-6 6 6-6 6 6",
  stop: "M7 7h10v10H7z",
  theme: "M20 14.5A8.5 8.5 0 1 1 9.5 4 7 7 0 0 0 20 14.5z",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  window: "M3 5h18v14H3zM13 5v14",
};
const SVG = "http://www.w3.org/2000/svg";

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.classList.add("icon");
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", PATHS[name]);
  return svg;
}
