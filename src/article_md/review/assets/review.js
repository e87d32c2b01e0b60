// The pages work without this. It adds keys, and keeps the editor's place.
const all = (selector) => [...document.querySelectorAll(selector)];

function moveAmongRows(step) {
  const rows = all("[data-row]");
  rows[Math.max(rows.indexOf(document.activeElement) + step, 0)]?.focus();
}

function moveAmongParagraphs() {
  const crosses = all(".removing summary");
  const at = crosses.indexOf(document.activeElement);
  (at < 0 ? crosses.find((each) => each.getBoundingClientRect().top > 0) : crosses[at + 1])?.focus();
}

addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    all("details[open]").forEach((menu) => (menu.open = false));
    return document.activeElement.blur();
  }
  const isTyping = event.target.matches("input, select");
  if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const control = all("[data-key]").find((each) => each.dataset.key === event.key);
  if (control) {
    event.preventDefault();
    control.matches("input") ? control.select() : control.click();
  } else if (event.key === "j" || event.key === "k") {
    moveAmongRows(event.key === "j" ? 1 : -1);
  } else if (event.key === "x") {
    moveAmongParagraphs();
  }
});

// One decision for each page that was seen, however often a button is pressed.
let hasDecided = false;
addEventListener("pageshow", () => (hasDecided = false));
addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (hasDecided) return event.preventDefault();
  hasDecided = true;
  if (event.target.closest(".passage, .lines")) sessionStorage.scroll = scrollY;
});
addEventListener("click", (event) => event.detail > 1 && event.target.closest("button") && event.preventDefault());
if (sessionStorage.scroll) scrollTo(0, sessionStorage.scroll);
delete sessionStorage.scroll;

// Other words must be previewed before they can be saved.
addEventListener("input", (event) => {
  if ("previewed" in event.target.dataset) all(".pair button").forEach((button) => (button.disabled = true));
});

async function reloadOnceApplied() {
  const { unapplied } = await (await fetch(`/status${location.search}`)).json();
  const isTyping = document.activeElement.matches("input");
  unapplied || isTyping ? setTimeout(reloadOnceApplied, 500) : location.reload();
}
if (document.querySelector("[data-waiting]")) reloadOnceApplied();
