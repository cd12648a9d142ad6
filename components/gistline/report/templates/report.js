// A [data-switch] holds controls, each of which chooses a value for one key, and panels, which
// show while they list the chosen value under that key. The empty value shows every panel.
for (const group of document.querySelectorAll("[data-switch]")) {
  const choose = (key, value) => {
    for (const button of group.querySelectorAll(`button[name="${key}"]`)) {
      button.setAttribute("aria-pressed", button.value === value);
    }
    for (const panel of group.querySelectorAll(`[data-${key}]`)) {
      panel.hidden = value !== "" && !panel.dataset[key].split(" ").includes(value);
    }
  };
  for (const control of group.querySelectorAll("button[name], select[name]")) {
    const event = control.matches("select") ? "change" : "click";
    control.addEventListener(event, () => choose(control.name, control.value));
  }
}

// A click on a heading of a table.sortable sorts by that column: numbers from the highest, names
// from the first, and the other way on a second click. A cell's data-sort stands in for its text.
const isBlank = (text) => !/[\p{L}\p{N}]/u.test(text);
const leadingNumber = (text) =>
  parseFloat(text.replaceAll(",", "").replace("−", "-").replace(/^[^\p{L}\p{N}.-]+/u, ""));
const names = new Intl.Collator(undefined, { numeric: true });

function sortBy(table, heading) {
  const body = table.tBodies[0];
  const items = [...body.rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, key: (cell?.dataset.sort ?? cell?.textContent ?? "").trim() };
  });
  const filled = items.filter(({ key }) => !isBlank(key));
  const isNumeric = filled.every(({ key }) => !Number.isNaN(leadingNumber(key)));
  const before = heading.getAttribute("aria-sort");
  const descends = before ? before === "ascending" : isNumeric;
  const compare = isNumeric ? (a, b) => leadingNumber(a) - leadingNumber(b) : names.compare;
  filled.sort((a, b) => (descends ? -1 : 1) * compare(a.key, b.key));
  body.append(...[...filled, ...items.filter(({ key }) => isBlank(key))].map(({ row }) => row));
  for (const other of table.tHead.querySelectorAll("th")) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descends ? "descending" : "ascending");
}

for (const heading of document.querySelectorAll("table.sortable thead tr:last-child th")) {
  if (!heading.textContent.trim()) continue;
  const button = document.createElement("button");
  button.className = "sort";
  button.append(...heading.childNodes);
  heading.append(button);
  heading.addEventListener("click", () => sortBy(heading.closest("table"), heading));
}

// Paper has no way to unfold anything.
addEventListener("beforeprint", () => {
  const folded = [...document.querySelectorAll("details:not([open])")];
  const setOpen = (open) => folded.forEach((details) => (details.open = open));
  setOpen(true);
  addEventListener("afterprint", () => setOpen(false), { once: true });
});
