// The tables by site and by extractor: the worst few by any measure, and the rest on request.

const FIRST_GROUPS = 8;

document.querySelector(".scrolls")?.classList.remove("scrolls");

for (const table of document.querySelectorAll(".groups")) {
  const body = table.tBodies[0];
  for (const heading of table.querySelectorAll("[data-measure]")) {
    heading.replaceChildren(element("button", {}, heading.textContent.trim()));
    heading.addEventListener("click", () => {
      const badness = (row) => Number(row.cells[heading.cellIndex].dataset.badness);
      body.append(...[...body.rows].sort((a, b) => badness(b) - badness(a)));
      for (const other of heading.parentNode.cells) other.ariaSort = null;
      heading.ariaSort = "descending";
      fold();
    });
  }
  const toggle = element("button", { hidden: body.rows.length <= FIRST_GROUPS });
  let isOpen = false;
  function fold() {
    for (const row of body.rows) row.hidden = !isOpen && row.sectionRowIndex >= FIRST_GROUPS;
    toggle.textContent = isOpen ? "Show fewer" : `Show ${body.rows.length - FIRST_GROUPS} more`;
  }
  toggle.addEventListener("click", () => {
    isOpen = !isOpen;
    fold();
    toggle.scrollIntoView({ block: "nearest" });
  });
  table.after(toggle);
  fold();
}
