// Sorts and filters a table that is already in the page.

const MORE_ROWS = 500;

function enliven(table) {
  const [body, headings] = [table.tBodies[0], [...table.tHead.rows[0].cells]];
  const rows = [...body.rows];
  let shown = rows.filter((row) => !row.hidden).length;
  const filter = element("input", {
    type: "search",
    placeholder: "Filter",
    ariaLabel: "Filter the rows",
    oninput: show,
  });
  const more = button("Show more", () => show((shown += MORE_ROWS)));
  const tally = element("span");

  function show() {
    const wanted = filter.value.toLowerCase();
    let found = 0;
    for (const row of rows) {
      const isLeftOut = (wanted !== "" && !row.textContent.toLowerCase().includes(wanted)) || ++found > shown;
      const hidden = isLeftOut && !row.classList.contains("selected");
      if (row.hidden !== hidden) row.hidden = hidden;
    }
    more.hidden = found <= shown;
    tally.textContent = `${count(Math.min(found, shown))} of ${count(found)} rows`;
  }

  function sort(heading, column) {
    const isNumber = heading.classList.contains("n");
    const ascends = heading.ariaSort ? heading.ariaSort === "descending" : !isNumber;
    headings.forEach((other) => (other.ariaSort = null));
    heading.ariaSort = ascends ? "ascending" : "descending";
    const key = ({ dataset, textContent }) => Number(dataset.key ?? (isNumber ? textContent.replaceAll(",", "") : 0));
    const keyed = rows.map((row) => [key(row.cells[column]), row.cells[column].textContent, row]);
    const { compare } = new Intl.Collator("en", { numeric: true });
    keyed.sort((a, b) => (a[0] - b[0] || compare(a[1], b[1])) * (ascends ? 1 : -1));
    keyed.forEach(([, , row], at) => body.append((rows[at] = row)));
    show();
  }

  headings.forEach((heading, column) => (heading.onclick = () => sort(heading, column)));
  if (shown < rows.length) {
    table.parentElement.after(element("div", { className: "tools" }, filter, more, tally));
    selection.listeners.push(show);
    show();
  }
}
