// Choosing rows: by the form, or by following a count from elsewhere on the page.
// The filter lives in the browser's history, so that Back and a reload bring it back.

const ANY = "*any*"; // in a menu, where "" is the unknown site or extractor
const MENUS = ["site", "code", "extractor"];
const EVERY_FILE = {
  scope: "now",
  kind: "files",
  search: "",
  ...Object.fromEntries(MENUS.map((menu) => [menu, ANY])),
};
const AT_FIRST = { ...EVERY_FILE, scope: facts.scope, kind: "failing" };

// Besides the form's values, a link's filter has its `count`, and a `label` for what no menu says.
let filter = history.state ?? AT_FIRST;

const valuesOf = (row, menu) => (menu === "code" ? row.code : [row[menu]]);
const isInView = (row, { scope, kind }) => row.scope === scope && row.kind.includes(kind);

function rowsFor(wanted) {
  const { status, news, missing } = wanted;
  const words = folded(wanted.search).split(/\s+/);
  return rows.filter(
    (row) =>
      isInView(row, wanted) &&
      MENUS.every((menu) => wanted[menu] === ANY || valuesOf(row, menu).includes(wanted[menu])) &&
      (!status || row.status === status) &&
      (!news || row.news.includes(news)) &&
      (!missing || row.missing & (1 << facts.fields.indexOf(missing))) &&
      words.every((word) => row.words.includes(word)),
  );
}

function fillMenu(menu) {
  const counts = tally(rowsFor({ ...filter, [menu]: ANY }).flatMap((row) => valuesOf(row, menu)));
  const values = [...new Set([...counts.keys(), filter[menu]])].filter((value) => value !== ANY);
  const options = values.sort().map((value) => {
    const name = value || `unknown ${menu}`;
    return new Option(`${name} (${number(counts.get(value) ?? 0)})`, value);
  });
  controls[menu].replaceChildren(new Option("All", ANY), ...options);
}

function apply(wanted) {
  filter = wanted;
  MENUS.forEach(fillMenu);
  for (const control of controls) control.value = filter[control.name];
  list(rowsFor(filter));
  byId("done").textContent = "";
  byId("paths").hidden = true;
  byId("narrowed").hidden = !filter.label;
  byId("narrowed").textContent = `${filter.label} ✕`;
  byId("reset").hidden =
    !filter.label && Object.keys(AT_FIRST).every((name) => filter[name] === AT_FIRST[name]);
  byId("found").textContent = plural(matching.length, "file");
  showShortfall();
  history.replaceState(filter, "");
}

function showShortfall() {
  const site = filter.scope === "now" && facts.sites.find(({ name }) => name === filter.site);
  const whole = (site || facts.totals[filter.scope])[filter.kind];
  const held = rows.filter((row) => isInView(row, filter) && (!site || row.site === site.name)).length;
  let text = "";
  if (filter.count > matching.length) {
    text = `This page holds ${number(matching.length)} of these ${plural(filter.count, "file")}.`;
  } else if (!filter.count && whole > held) {
    text = `This page holds and searches ${number(held)} of ${plural(whole, "such file")}.`;
  }
  const rest = element(
    "a",
    { href: "#rest", onclick: () => (byId("rest").open = true) },
    "How to get the rest",
  );
  byId("shortfall").replaceChildren(`${text} `, rest);
  byId("shortfall").hidden = !text;
}

const formValues = () => Object.fromEntries([...controls].map(({ name, value }) => [name, value]));

onClick("reset", () => {
  apply(AT_FIRST);
  controls.search.focus();
});
onClick("narrowed", () => {
  apply(formValues());
  controls.search.focus();
});
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("filters").addEventListener("input", () => {
  const values = formValues();
  apply(values.scope === filter.scope ? { ...filter, ...values, count: null } : values);
});
for (const link of document.querySelectorAll("[data-filter]")) {
  const wanted = { ...EVERY_FILE, ...JSON.parse(link.dataset.filter) };
  // A run's count stays whole when its rows were never stored, or have been deleted.
  if (wanted.scope === "run" && !rowsFor(wanted).length) {
    link.removeAttribute("href");
    continue;
  }
  link.addEventListener("click", (event) => {
    event.preventDefault();
    history.pushState(null, "", "#files");
    ticked.clear();
    apply(wanted);
    byId("files").focus({ preventScroll: true });
    byId("files").scrollIntoView();
  });
}
addEventListener("popstate", ({ state }) =>
  state ? apply(state) : history.replaceState(filter, ""),
);
apply(filter);
byId("browser").hidden = false;
