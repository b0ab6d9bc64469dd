const plain = (text) => text.toLowerCase().trim().replace(/\s+/g, " ");
const spaced = (text) => ` ${text.replace(/[^\p{L}\p{N}]+/gu, " ").trim()} `;

// A term means the item of that name. If the dataset's tables have none, it means whole words within a name.
function search(explorer, input) {
  const status = explorer.querySelector(".status");
  const unfiltered = status.textContent;
  const rows = [...explorer.querySelector("tbody").rows];
  const itemsOf = rows.map((row) => [...row.querySelectorAll(".item")].map((item) => [item, plain(item.textContent)]));
  const names = new Set([...explorer.closest("section").querySelectorAll(".item")].map((item) => plain(item.textContent)));
  const matches = (name, term) => (names.has(term) ? name === term : spaced(name).includes(spaced(term)));

  function filter() {
    const typed = plain(input.value);
    const terms = names.has(typed) ? [typed] : typed.split(",").map(plain).filter(Boolean);
    rows.forEach((row, at) => {
      row.hidden = !terms.every((term) => itemsOf[at].some(([, name]) => matches(name, term)));
      for (const [item, name] of itemsOf[at]) item.classList.toggle("match", terms.some((term) => matches(name, term)));
    });
    const found = rows.filter((row) => !row.hidden).length;
    const counted = `${found} of the ${rows.length} lines here match. Names match as whole words. ${explorer.dataset.rest}`;
    status.textContent = terms.length ? counted : unfiltered;
  }
  input.addEventListener("input", filter);
  // After Back, a browser refills the box without an input event.
  addEventListener("pageshow", () => setTimeout(filter));
}

function sort(explorer) {
  const body = explorer.querySelector("tbody");
  const rows = [...body.rows];
  const headings = [...explorer.querySelectorAll("th")];
  const order = (a, b) => ("value" in a.dataset
    ? a.dataset.value - b.dataset.value
    : a.textContent.localeCompare(b.textContent, undefined, { numeric: true }));

  headings.forEach((heading, column) => heading.addEventListener("click", () => {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    body.append(...[...rows].sort((a, b) => sign * order(a.cells[column], b.cells[column])));
    explorer.querySelector(".scroll").scrollTop = 0;
  }));
}

for (const explorer of document.querySelectorAll(".explorer")) {
  sort(explorer);
  const input = explorer.querySelector("input");
  if (input) search(explorer, input);
}

const widths = new ResizeObserver((boxes) => {
  for (const { target } of boxes) target.classList.toggle("scrolls", target.scrollWidth > target.clientWidth + 1);
});
for (const box of document.querySelectorAll(".scroll")) widths.observe(box);

addEventListener("beforeprint", () => document.querySelectorAll(".reading").forEach((notes) => (notes.open = true)));

// A link to a folded part unfolds it.
addEventListener("hashchange", () => document.querySelector(":target:not(section) > details")?.setAttribute("open", ""));
