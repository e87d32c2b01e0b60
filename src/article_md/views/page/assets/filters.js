// Choosing rows: by the form, or by following a count from elsewhere on the page.

const ANY = "*any*"; // in a menu, where "" is the unknown site or extractor
const MENUS = ["site", "code", "extractor", "archive"];

let link = {}; // the filter of the count that led here, with what no menu can say
let expected = null; // that count, until a control changes

function isKind(kind) {
  const wanted = controls.kind.value;
  if (wanted === "attention") return kind === "failing" || kind === "doubtful";
  return wanted === "" || wanted === kind;
}

function isInView(row) {
  return isKind(row.kind) && Boolean(controls.scope.value === "now" ? row.is_now : row.outcome);
}

// Of another run, a row has a bit if the run's rows were read. Its dates tell some of the rest.
function hadFailed(row, run) {
  const wasFailing = row.kind === "failing" && run.failingFrom <= row.since && row.since <= run.end;
  return wasFailing || row.failed & run.bit;
}

function wasTaken(row, run) {
  const hadArrived = run.arrivedFrom <= row.first_seen && row.first_seen <= run.end;
  return hadArrived || row.took & run.bit || hadFailed(row, run);
}

function fitsLink(row) {
  const same = ["outcome", "change"].filter((name) => name in link);
  if (same.some((name) => row[name] !== link[name])) return false;
  if (link.isDone && row.kind !== "sound" && row.kind !== "doubtful") return false;
  if (link.seenBy && row.first_seen > link.seenBy) return false;
  if (link.takenBy && !wasTaken(row, link.takenBy)) return false;
  if (link.failedIn && !hadFailed(row, link.failedIn)) return false;
  if (link.soundIn && hadFailed(row, link.soundIn)) return false;
  return !link.missing || Boolean(row.missing & (1 << data.fields.indexOf(link.missing)));
}

function valuesOf(row, menu) {
  return menu === "code" ? row.code : [row[menu]];
}

function fillMenu(menu, candidates, chosen) {
  const counts = new Map(chosen === ANY ? [] : [[chosen, 0]]);
  for (const value of candidates.flatMap((row) => valuesOf(row, menu))) {
    counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  const options = [...counts.keys()].sort().map((value) => {
    const name = (menu === "archive" ? data.archives[value] : value) || `unknown ${menu}`;
    return new Option(`${name} (${number(counts.get(value))})`, value);
  });
  controls[menu].replaceChildren(new Option("All", ANY), ...options);
  controls[menu].value = chosen;
}

function filter(chosen = Object.fromEntries(MENUS.map((menu) => [menu, controls[menu].value]))) {
  const words = folded(controls.search.value).split(/\s+/);
  const found = rows.filter(
    (row) => isInView(row) && fitsLink(row) && words.every((word) => row.words.includes(word)),
  );
  const fitting = (menus) =>
    found.filter((row) =>
      menus.every((menu) => chosen[menu] === ANY || valuesOf(row, menu).includes(chosen[menu])),
    );
  for (const menu of MENUS) {
    fillMenu(menu, fitting(MENUS.filter((other) => other !== menu)), chosen[menu]);
  }
  list(fitting(MENUS));
  byId("done").textContent = "";
  byId("paths").hidden = true;
  byId("narrowed").hidden = !link.label;
  byId("narrowed").textContent = `${link.label} ✕`;
  byId("reset").hidden =
    !link.label &&
    !controls.search.value &&
    controls.kind.value === "attention" &&
    controls.scope.value === data.scope &&
    MENUS.every((menu) => chosen[menu] === ANY);
  byId("found").textContent = plural(matching.length, "file");
  showShortfall();
}

function follow(wanted, count = null) {
  [link, expected] = [wanted, count];
  ticked.clear();
  controls.search.value = "";
  controls.kind.value = wanted.kind ?? "";
  controls.scope.value = wanted.scope ?? "now";
  filter(Object.fromEntries(MENUS.map((menu) => [menu, wanted[menu] ?? ANY])));
}

function showShortfall() {
  const totals = data.totals.filter((total) => isKind(total.kind));
  const whole = totals.reduce((sum, total) => sum + total[controls.scope.value], 0);
  const held = rows.filter(isInView).length;
  let text = "";
  if (link.run) {
    text = "These are that run’s files as they stand now.";
    if (expected > matching.length) {
      text += ` Of its ${number(expected)}, the others are gone, or are not on this page.`;
    }
  } else if (expected > matching.length) {
    text = `This page holds ${number(matching.length)} of these ${plural(expected, "file")}.`;
  } else if (expected === null && whole > held) {
    text = `This page holds and searches ${number(held)} of ${plural(whole, "such file")}.`;
  }
  const rest = element("a", { href: "#rest" }, "How to get the rest");
  rest.addEventListener("click", () => (byId("rest").open = true));
  byId("shortfall").replaceChildren(`${text} `, rest);
  byId("shortfall").hidden = !text;
  byId("rest-run").textContent = link.run ?? data.run;
}

function reset() {
  follow({ kind: "attention", scope: data.scope });
}

onClick("reset", () => {
  reset();
  controls.search.focus();
});
onClick("narrowed", () => {
  [link, expected] = [{}, null];
  filter();
  controls.search.focus();
});
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("filters").addEventListener("input", () => {
  expected = null;
  filter();
});
document.addEventListener("click", ({ target }) => {
  const wanted = target.closest("[data-filter]")?.dataset;
  if (wanted) follow(JSON.parse(wanted.filter), wanted.count ? Number(wanted.count) : null);
});
reset();
byId("browser").hidden = false;

