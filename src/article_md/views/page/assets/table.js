// The list of files: drawing, sorting and ticking the rows that match.

const FIRST_ROWS = innerWidth > 800 ? 20 : 10;
const MORE_ROWS = 100;

const ticked = new Set();
let order = { key: "recency", direction: -1 };
let matching = [];
let shown = FIRST_ROWS;

function list(found) {
  [matching, shown] = [found, FIRST_ROWS];
  draw();
}

// Each code to tell of, with its cause. A routine note is told only when it was asked for.
function causesOf(row) {
  if (row.kind === "failing") return [[row.codes, row.cause]];
  const told = row.code.filter((code) => data.doubts.includes(code) || code === controls.code.value);
  return told.map((code) => [code, meanings.get(code)]);
}

function remedyOf(row) {
  return [...new Set(row.code.map((code) => advice.get(code)))].filter(Boolean).join(" ");
}

// A line must not break at the hyphens of a flag.
function withWholeFlags(text) {
  const parts = text.split(/(--[\w-]+)/);
  return parts.map((part, index) => (index % 2 ? element("span", { className: "flag" }, part) : part));
}

for (const remedy of document.querySelectorAll(".codes small")) {
  remedy.replaceChildren(...withWholeFlags(remedy.textContent));
}

function causeCell(row) {
  const causes = causesOf(row).map(([code, cause]) =>
    element("p", {}, element("code", { className: "code" }, code), cause && ` ${cause}`),
  );
  if (!causes.length) return [element("span", { className: "soft" }, row.outcome ?? row.status)];
  return [...causes, element("small", {}, ...withWholeFlags(remedyOf(row)))];
}

function articleCell(row) {
  const isAddress = /^https?:\/\//i.test(row.url);
  const name = isAddress ? element("a", { href: row.url, target: "_blank" }, row.name) : row.name;
  return [
    element("b", { dir: "auto" }, name),
    element("code", { className: "path" }, row.path),
    row.output && element("code", { className: "output", title: "The document" }, row.output),
  ];
}

function tableRow(row) {
  const tick = element("input", { type: "checkbox", checked: ticked.has(row) });
  tick.ariaLabel = `Choose ${row.name}`;
  tick.addEventListener("change", () => {
    if (!ticked.delete(row)) ticked.add(row);
    showChoice();
  });
  const news = { broke: "new", fixed: "fixed" }[row.change];
  const cell = (className, ...children) => element("td", { className }, ...children);
  return element(
    "tr",
    { className: row.kind },
    cell("tick", tick),
    cell("article", ...articleCell(row)),
    cell("site", row.site || "unknown site", element("small", {}, row.extractor)),
    cell("cause", ...causeCell(row)),
    cell("since", row.time || "before this run", news && element("span", { className: `badge ${row.change}` }, news)),
  );
}

function draw() {
  const { key, direction } = order;
  const compare = key === "recency" ? (a, b) => a - b : new Intl.Collator().compare;
  matching.sort((a, b) => direction * compare(a[key], b[key]));
  for (const heading of byId("list").querySelectorAll("[data-sort]")) {
    const way = direction > 0 ? "ascending" : "descending";
    heading.ariaSort = heading.dataset.sort === key ? way : null;
  }
  byId("list").tBodies[0].replaceChildren(...matching.slice(0, shown).map(tableRow));
  byId("list").hidden = !matching.length;
  byId("nothing").hidden = matching.length > 0;
  const left = matching.length - shown;
  byId("more").hidden = left <= 0;
  byId("more").textContent = `Show ${number(Math.min(left, MORE_ROWS))} more`;
  showChoice();
}

// The ticked rows among those that match, or else all that match.
function chosenRows() {
  const some = matching.filter((row) => ticked.has(row));
  return some.length ? some : matching;
}

function showChoice() {
  const count = matching.filter((row) => ticked.has(row)).length;
  byId("all").checked = count > 0 && count === matching.length;
  byId("all").indeterminate = count > 0 && count < matching.length;
  byId("copy").textContent = `Copy ${plural(chosenRows().length, "path")}`;
  byId("copy").disabled = byId("save").disabled = !matching.length;
}

onClick("more", () => {
  const firstNew = shown;
  shown += MORE_ROWS;
  draw();
  byId("list").tBodies[0].rows[firstNew].querySelector("input").focus();
});
onClick("all", ({ target }) => {
  for (const row of matching) target.checked ? ticked.add(row) : ticked.delete(row);
  draw();
});
for (const heading of byId("list").querySelectorAll("[data-sort]")) {
  heading.addEventListener("click", () => {
    const key = heading.dataset.sort;
    const first = key === "recency" ? -1 : 1;
    order = { key, direction: key === order.key ? -order.direction : first };
    draw();
  });
}

