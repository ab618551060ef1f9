// @ts-check
"use strict";

/** @param {string} selector */
const all = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

/**
 * Only what shows while the item is folded counts.
 * @param {Element} item
 */
const shownText = (item) => ((item.querySelector(":scope > summary") ?? item).textContent ?? "").toLowerCase();

/**
 * @param {HTMLElement} field
 * @returns {{apply: () => void, clear: () => void, list: Element | null}}
 */
function setUpFilter(field) {
  const id = field.dataset.filters ?? "";
  const items = all(`#${id} > *`).map((item) => ({
    item,
    text: shownText(item),
    members: /** @type {HTMLElement[]} */ ([...item.querySelectorAll(".problem")]),
  }));
  const search = /** @type {HTMLInputElement} */ (field);
  const narrower = /** @type {HTMLInputElement} */ (document.querySelector(`[data-narrows="${id}"]`));
  const tally = field.parentElement?.querySelector("output");
  /** @type {Set<HTMLElement>} */
  const opened = new Set();
  const apply = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    const matches = (/** @type {string} */ text) => words.every((word) => text.includes(word));
    for (const { item, text, members } of items) {
      members.forEach((member) => (member.hidden = !matches(`${text} ${shownText(member)}`)));
      const byMember = !matches(text) && members.some((member) => !member.hidden);
      item.hidden = !(matches(text) || byMember) || (narrower.checked && !("marked" in item.dataset));
      // A cause is open for as long as only its problems match, so that the match can be seen.
      if (byMember && !item.hasAttribute("open")) opened.add(item);
      if (opened.has(item) && !item.toggleAttribute("open", byMember)) opened.delete(item);
    }
    if (tally) tally.value = `${items.filter(({ item }) => !item.hidden).length} of ${items.length}`;
  };
  const clear = () => {
    [search.value, narrower.checked] = ["", false];
    apply();
  };
  search.addEventListener("input", apply);
  narrower.addEventListener("change", apply);
  return { apply, clear, list: document.getElementById(id) };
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

/**
 * A link copies its own address, and a button the element after it.
 * @param {HTMLElement} control
 */
async function copy(control) {
  const source = control.nextElementSibling;
  const label = (control.dataset.label ??= control.textContent ?? "");
  try {
    await navigator.clipboard.writeText(control instanceof HTMLAnchorElement ? control.href : (source?.textContent ?? ""));
    control.textContent = "Copied";
  } catch {
    // A page that is served over plain HTTP has no clipboard.
    if (source) getSelection()?.selectAllChildren(source);
    control.textContent = source ? "Selected" : "In the address bar";
  }
  setTimeout(() => (control.textContent = label), 1500);
}

const filters = all("[data-filters]").map(setUpFilter);

function revealLinkedProblem() {
  const problem = document.getElementById(location.hash.slice(1));
  if (!(problem instanceof HTMLDetailsElement)) return;
  if (problem.closest("[hidden]")) filters.find(({ list }) => list?.contains(problem))?.clear();
  problem.open = true;
  problem.closest(".cause")?.setAttribute("open", "");
  problem.querySelector("summary")?.focus();
}

/** Back and Forward put earlier values into the fields, late and without an event of theirs. */
function catchUp() {
  filters.forEach(({ apply }) => apply());
  setTimeout(() => {
    filters.forEach(({ apply }) => apply());
    revealLinkedProblem();
  });
}

function openForPrinting() {
  const folded = all("details:not([open], .aside)");
  folded.forEach((details) => details.setAttribute("open", ""));
  addEventListener("afterprint", () => folded.forEach((details) => details.removeAttribute("open")), { once: true });
}

all(".sortable thead button").forEach((button) => button.addEventListener("click", () => sortBy(button)));
all("[data-copies]").forEach((control) => control.addEventListener("click", () => copy(control)));
addEventListener("pageshow", catchUp);
addEventListener("hashchange", catchUp);
addEventListener("beforeprint", openForPrinting);
