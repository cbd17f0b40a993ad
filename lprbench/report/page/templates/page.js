"use strict";

const REACH_PX = 14;
const LEADING_NUMBER = /^([-+]?\d[\d,]*\.?\d*)(%?)(?![\p{L}\d])/u;
const collator = new Intl.Collator("en", { numeric: true });
const details = document.getElementById("details");
const ring = document.getElementById("ring");
const spotsOf = new Map();

// A cell sorts by its figure, or by the number that it starts with, as in "-1.5 to 2".
function sortKey(cell) {
  const text = cell.textContent.trim();
  if ("value" in cell.dataset) {
    return cell.dataset.value === "" ? null : Number(cell.dataset.value);
  }
  const found = LEADING_NUMBER.exec(text);
  if (found) return Number(found[1].replaceAll(",", "")) / (found[2] ? 100 : 1);
  return text === "" || text === "-" ? null : text;
}

// In both directions, numbers come first and empty cells last.
function compare(one, other, direction) {
  const rank = (key) => (key === null ? 2 : typeof key === "string" ? 1 : 0);
  if (rank(one) !== rank(other) || one === null) return rank(one) - rank(other);
  return direction * (typeof one === "string" ? collator.compare(one, other) : one - other);
}

function sortBy(header) {
  const direction = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const each of header.parentElement.cells) each.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  const body = header.closest("table").tBodies[0];
  const keyed = Array.from(body.rows, (row) => [sortKey(row.cells[header.cellIndex]), row]);
  keyed.sort((one, other) => compare(one[0], other[0], direction));
  body.replaceChildren();
  for (const [, row] of keyed) body.append(row);
}

function nearestSpot(chart, event) {
  if (!spotsOf.has(chart)) spotsOf.set(chart, JSON.parse(chart.dataset.spots));
  const box = chart.getBoundingClientRect();
  let nearest = null;
  for (const [across, down, lines] of spotsOf.get(chart)) {
    const x = box.left + across * box.width;
    const y = box.top + down * box.height;
    const distance = Math.hypot(x - event.clientX, y - event.clientY);
    if (distance < (nearest?.distance ?? REACH_PX)) nearest = { x, y, lines, distance };
  }
  return nearest;
}

function showDetails(spot) {
  details.hidden = ring.hidden = !spot;
  if (!spot) return;
  details.replaceChildren(
    ...spot.lines.map((line) => Object.assign(document.createElement("div"), { textContent: line })),
  );
  const beside = (at, size, room) =>
    Math.max(0, at + REACH_PX + size < room ? at + REACH_PX : at - REACH_PX - size);
  details.style.left = `${beside(spot.x, details.offsetWidth, innerWidth)}px`;
  details.style.top = `${beside(spot.y, details.offsetHeight, innerHeight)}px`;
  ring.style.left = `${spot.x}px`;
  ring.style.top = `${spot.y}px`;
}

function point(event) {
  showDetails(event.target.dataset?.spots ? nearestSpot(event.target, event) : null);
}

document.addEventListener("pointermove", point);
document.addEventListener("pointerdown", point);
document.addEventListener("scroll", () => showDetails(null));
document.addEventListener("click", (event) => {
  const header = event.target.closest("th");
  if (header) sortBy(header);
});

// Groups hold the charts, so they all print. A long table prints only if it was unfolded.
addEventListener("beforeprint", () => {
  for (const group of document.querySelectorAll(".group")) group.open = true;
});
