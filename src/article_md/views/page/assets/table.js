// The list of files: drawing, sorting and ticking the rows that match.

const FIRST_ROWS = innerWidth > 800 ? 20 : 10;
const MORE_ROWS = 100;

const controls = byId("filters").elements;
const rows = await readRows("files-data");
for (const row of rows) {
  [row.code, row.kind] = [row.codes, row.kinds].map((words) => words.split(" ").filter(Boolean));
  row.name = row.title || row.path.split("/").pop() || "An entry with no path";
  row.time = row.since && new Date(row.since / 1000).toISOString().slice(0, 16).replace("T", " ");
  row.words = folded([row.title, row.path, row.url, row.site, row.codes, row.cause].join(" "));
}

const ticked = new Set();
let order = { key: "since", direction: -1 };
let matching = [];
let shown = FIRST_ROWS;

function list(found) {
  [matching, shown] = [found, FIRST_ROWS];
  draw();
}

// A line must not break at the hyphens of a flag.
function withWholeFlags(text) {
  const parts = text.split(/(--[\w-]+)/);
  return parts.map((part, index) =>
    index % 2 ? element("span", { className: "flag" }, part) : part,
  );
}

for (const remedy of document.querySelectorAll(".codes small")) {
  remedy.replaceChildren(...withWholeFlags(remedy.textContent));
}

// A routine note is told only when it was asked for.
function causeCell(row) {
  const asked = controls.code.value;
  const codes = row.code.filter((code, index) =>
    row.kind.includes("failing") ? !index : row.cause && facts.doubts.includes(code),
  );
  const note = row.code.includes(asked) && !codes.includes(asked);
  const badge = (code) => element("code", { className: "code" }, `${code} `);
  return [
    row.cause
      ? element("p", {}, ...codes.map(badge), row.cause)
      : element("p", { className: "soft" }, row.status),
    note && element("p", { className: "plain" }, badge(asked), facts.meanings[asked]),
    element("small", {}, ...withWholeFlags(row.remedy)),
  ];
}

function articleCell(row) {
  const isAddress = /^https?:\/\//i.test(row.url);
  const name = row.title ? [row.title] : pathParts(row.name);
  return [
    element(
      "b",
      { dir: "auto" },
      element("a", isAddress ? { href: row.url, target: "_blank" } : {}, ...name),
    ),
    element("code", { className: "path" }, ...pathParts(row.path)),
    row.output &&
      element("code", { className: "output", title: "The document" }, ...pathParts(row.output)),
  ];
}

function tableRow(row) {
  const tick = element("input", { type: "checkbox", checked: ticked.has(row) });
  tick.ariaLabel = `Choose ${row.name}`;
  tick.addEventListener("change", () => {
    if (!ticked.delete(row)) ticked.add(row);
    showChoice();
  });
  const [change] = row.news.split(" ");
  const news = { broke: "new", fixed: "fixed" }[change];
  const cell = (className, ...children) => element("td", { className }, ...children);
  return element(
    "tr",
    { className: row.kind.find((kind) => kind === "failing" || kind === "review") ?? "" },
    cell("tick", tick),
    cell("article", ...articleCell(row)),
    cell(
      "site",
      row.site || "unknown site",
      element("small", {}, row.extractor, row.donor && ` → ${row.donor}`),
    ),
    cell("cause", ...causeCell(row)),
    cell(
      "since",
      row.time || "before this run",
      news && element("span", { className: `badge ${change}` }, news),
    ),
  );
}

function draw() {
  const { key, direction } = order;
  const compare = key === "since" ? (a, b) => a - b : new Intl.Collator().compare;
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
    const first = key === "since" ? -1 : 1;
    order = { key, direction: key === order.key ? -order.direction : first };
    draw();
  });
}
