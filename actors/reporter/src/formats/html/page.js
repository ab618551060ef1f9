// @ts-check
"use strict";

/** @param {string} selector */
const all = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

/** @param {HTMLElement} field */
function setUpFilter(field) {
  const id = field.dataset.filters;
  const items = all(`#${id} > *`).map((item) => ({ item, text: (item.textContent ?? "").toLowerCase() }));
  const narrower = document.querySelector(`[data-narrows="${id}"]`);
  const tally = field.parentElement?.querySelector("output");
  const apply = () => {
    const words = field instanceof HTMLInputElement ? field.value.toLowerCase().split(/\s+/) : [];
    const onlyMarked = narrower instanceof HTMLInputElement && narrower.checked;
    for (const { item, text } of items) {
      item.hidden = !words.every((word) => text.includes(word)) || (onlyMarked && !("marked" in item.dataset));
    }
    if (tally) tally.value = `${items.filter(({ item }) => !item.hidden).length} of ${items.length}`;
  };
  field.addEventListener("input", apply);
  narrower?.addEventListener("change", apply);
  apply();
}

/** @param {HTMLElement} button */
function sortBy(button) {
  const heading = button.closest("th");
  const body = button.closest("table")?.tBodies[0];
  if (!heading || !body) return;
  const column = heading.cellIndex;
  const before = heading.getAttribute("aria-sort");
  const ascending = before ? before === "descending" : column === 0;
  all("[aria-sort]").forEach((other) => other.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");

  const collator = new Intl.Collator();
  const rows = [...body.rows].map((row) => {
    const cell = row.cells[column];
    // An operation sorts by its path, which follows its method.
    return { row, number: Number(cell?.dataset.sort ?? 0), text: (cell?.textContent ?? "").replace(/^\S+ /, "") };
  });
  rows.sort((a, b) => (ascending ? 1 : -1) * (column === 0 ? collator.compare(a.text, b.text) : a.number - b.number));
  body.replaceChildren();
  body.append(...rows.map(({ row }) => row));
}

/** @param {HTMLElement} button */
async function copy(button) {
  const source = button.nextElementSibling;
  if (!source) return;
  try {
    await navigator.clipboard.writeText(source.textContent ?? "");
    button.textContent = "Copied";
  } catch {
    // A page that is served over plain HTTP has no clipboard.
    getSelection()?.selectAllChildren(source);
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

function revealLinkedProblem() {
  const problem = document.getElementById(location.hash.slice(1));
  if (!(problem instanceof HTMLDetailsElement)) return;
  problem.hidden = false;
  problem.open = true;
  problem.querySelector("summary")?.focus();
}

all("[data-filters]").forEach(setUpFilter);
all(".sortable thead button").forEach((button) => button.addEventListener("click", () => sortBy(button)));
all("[data-copies]").forEach((button) => button.addEventListener("click", () => copy(button)));
addEventListener("hashchange", revealLinkedProblem);
revealLinkedProblem();
