// The queue of documents to review, and the reader that opens one at a time.

const FIRST_ENTRIES = 8;
const SHORTCUTS = {
  a: "approve",
  x: "exclude",
  e: "use",
  u: "undo",
  j: "next",
  k: "previous",
  o: "original",
};

const entries = await readRows("review-data");
const reader = byId("reader");
let queue = entries; // those of the chosen site
let current = null;
let version = null; // of the current document's text
let chosenDate = null; // in place of that version's own
let undoable = null; // the current document if it is decided, or else the one just decided
let showsAll = false;

const percent = (share) => `${Math.round(100 * share)}%`;
const isUndecided = (entry) => !decisionOn(entry);

function decisionBadge(decision) {
  const tone = decision.exclude ? "bad" : decision.approved ? "good" : "plain";
  return element("span", { className: `badge ${tone}` }, inWords(decision));
}

function queueItem(entry) {
  const decision = decisionOn(entry);
  entry.button = element(
    "button",
    { onclick: () => openEntry(entry) },
    entry.confidence !== null &&
      element("span", { className: "confidence", title: "Confidence" }, percent(entry.confidence)),
    element(
      "span",
      { className: "about" },
      element("b", { dir: "auto" }, entry.versions[0].title),
      element("small", {}, element("bdi", {}, entry.site), ` · ${entry.reasons[0] ?? ""}`),
    ),
    decision && decisionBadge(decision),
  );
  return element("li", {}, entry.button);
}

function drawQueue() {
  const site = byId("queue-site").value;
  queue = entries.filter((entry) => !site || entry.site === site);
  byId("entries").replaceChildren(
    ...queue.slice(0, showsAll ? undefined : FIRST_ENTRIES).map(queueItem),
  );
  byId("all-entries").hidden = queue.length <= FIRST_ENTRIES;
  byId("all-entries").textContent = showsAll ? "Show fewer" : `Show all ${number(queue.length)}`;
  const decided = entries.filter(decisionOn).length;
  byId("progress").textContent = `${number(decided)} of ${number(entries.length)} decided`;
  byId("start").textContent = queue.some(decisionOn) ? "Go on reviewing" : "Start reviewing";
  byId("start").disabled = !queue.some(isUndecided);
  byId("copy-rules").disabled = byId("decided").hidden = !decided;
  byId("copy-rules").classList.toggle("primary", decided === entries.length);
  byId("rules").value = rulesFor(entries);
}

function openEntry(entry, justDecided = null) {
  if (!reader.open) reader.showModal();
  current = entry;
  if (!queue.includes(entry)) queue = entries;
  const [place, decision] = [queue.indexOf(entry), decisionOn(entry)];
  byId("place").textContent = `${place + 1} of ${queue.length}`;
  byId("previous").disabled = place === 0;
  byId("next").disabled = place === queue.length - 1;
  byId("confidence").textContent =
    entry.confidence === null
      ? ""
      : `${percent(entry.confidence)} likely to be the whole article, and nothing else.`;
  byId("reasons").replaceChildren(...entry.reasons.map((reason) => element("li", {}, reason)));
  const shared =
    entry.crawls > 1
      ? ` A decision holds for all ${number(entry.crawls)} documents of this address.`
      : "";
  byId("reader-note").textContent = (entry.note + shared).trim();
  byId("original").href = entry.url;
  byId("reader-path").replaceChildren(...pathParts(entry.path));
  undoable = decision ? entry : justDecided;
  byId("undo").hidden = !undoable;
  byId("decision").replaceChildren(
    decision
      ? decisionBadge(decision)
      : justDecided
        ? `The last: ${inWords(decisionOn(justDecided))}`
        : "",
  );
  chosenDate = decision?.publish_date;
  showVersion(
    entry.versions.find((one) => one.extractor === decision?.extractor) ?? entry.versions[0],
  );
  byId("sheet").scrollTop = 0;
}

function showDates() {
  const dates = [...new Set([version.date, ...current.dates.map(([, date]) => date)])].filter(
    Boolean,
  );
  const choices = dates.map((value) => {
    const sources = current.dates.filter(([, date]) => date === value).map(([source]) => source);
    const choice = element("input", {
      type: "radio",
      name: "date",
      onchange: () => (chosenDate = value),
    });
    choice.checked = value === (chosenDate ?? version.date);
    return element(
      "label",
      {},
      choice,
      value.slice(0, 16).replace("T", " "),
      element("small", {}, sources.join(", ")),
    );
  });
  byId("dates").lastChild.replaceChildren(...choices);
  byId("dates").hidden = dates.length < 2;
}

function nextDate() {
  const choices = [...byId("dates").elements];
  return choices[(choices.findIndex((choice) => choice.checked) + 1) % choices.length];
}

function versionSummary(one) {
  const [own] = current.versions;
  if (one !== own && one.html === own.html) return "the same text";
  return plural(one.words ?? 0, "word") + (one === own ? ", now" : "");
}

function showVersion(chosen) {
  version = chosen;
  const tabs = current.versions.map((one, index) =>
    element(
      "button",
      { ariaPressed: one === chosen, onclick: () => showVersion(one) },
      element("span", {}, one.extractor, " ", element("kbd", {}, `${index + 1}`)),
      element("small", {}, versionSummary(one)),
    ),
  );
  byId("versions").replaceChildren(...(tabs.length > 1 ? tabs : []));
  byId("reader-title").textContent = chosen.title;
  byId("reader-subtitle").textContent = chosen.subtitle;
  const added = chosen.changes.filter((change) => change.added).length;
  const dropped = chosen.changes.length - added;
  const facts = [current.site, chosen.authors, chosen.date?.slice(0, 10)];
  facts.push(
    dropped && `${plural(dropped, "block")} dropped`,
    added && `${plural(added, "block")} added`,
  );
  byId("byline").replaceChildren(...facts.filter(Boolean).map((fact) => element("bdi", {}, fact)));
  showDates();
  byId("text").replaceChildren(...blocksOf(chosen));
  byId("use").hidden = chosen === current.versions[0];
  byId("use").firstElementChild.textContent = chosen.extractor;
  byId("approve").firstChild.textContent = byId("use").hidden ? "Approve" : "Use and approve";
  byId("sheet").focus({ preventScroll: true });
}

// The rules that would give the text and the date that are shown.
function choicesShown() {
  return {
    ...(version !== current.versions[0] && { extractor: version.extractor }),
    ...(chosenDate && chosenDate !== version.date && { publish_date: chosenDate }),
  };
}

function decide(decision) {
  setDecision(current, decision);
  const place = queue.indexOf(current);
  const next = [...queue.slice(place), ...queue.slice(0, place)].find(isUndecided);
  if (next) openEntry(next, current);
  else reader.close();
}

function followShortcut(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  const button =
    key === "d" ? nextDate() : (byId(SHORTCUTS[key]) ?? byId("versions").children[key - 1]);
  // A key that is held down must not decide on documents that nobody saw.
  if (button?.checkVisibility() && !event.repeat) button.click();
}

function setUpReview() {
  const counts = tally(entries.map((entry) => entry.site));
  const sites = [...counts.keys()]
    .sort()
    .map((site) => new Option(`${site} (${counts.get(site)})`, site));
  byId("queue-site").append(new Option("All sites", ""), ...sites);
  byId("queue-site").hidden = sites.length < 2;
  byId("queue-site").addEventListener("change", drawQueue);
  addEventListener("storage", drawQueue); // from another tab
  onClick("start", () => openEntry(queue.find(isUndecided)));
  onClick("all-entries", () => {
    showsAll = !showsAll;
    drawQueue();
  });
  onClick("copy-rules", async () => {
    const isCopied = await copy(byId("rules"));
    byId("progress").textContent = isCopied
      ? "Copied the rules."
      : "The browser would not copy. The rules are selected below.";
  });
  onClick("forget", () => {
    if (!confirm("Forget every decision on this page?")) return;
    for (const entry of entries) setDecision(entry, null);
    drawQueue();
    byId("start").focus();
  });

  onClick("previous", () => openEntry(queue[queue.indexOf(current) - 1]));
  onClick("next", () => openEntry(queue[queue.indexOf(current) + 1]));
  onClick("approve", () => decide({ ...choicesShown(), approved: true }));
  onClick("use", () => decide(choicesShown()));
  onClick("exclude", () => decide({ exclude: true }));
  onClick("undo", () => {
    setDecision(undoable, null);
    openEntry(undoable);
  });
  onClick("close", () => reader.close());
  reader.addEventListener("keydown", followShortcut);
  reader.addEventListener("close", () => {
    const wasInQueue = byId("queue").contains(document.activeElement);
    drawQueue();
    const places = [byId("start").disabled ? byId("copy-rules") : current.button, byId("start")];
    if (wasInQueue) places.find((place) => place?.isConnected).focus();
  });
  drawQueue();
  byId("queue").hidden = false;
}

if (entries.length) setUpReview();
