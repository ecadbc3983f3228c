const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const buttons = all("[data-filter]");
const cards = all("article");
const notice = document.querySelector(".filtering");

function filter(word) {
  for (const button of buttons) button.setAttribute("aria-pressed", button.dataset.filter === word);
  for (const card of cards) card.hidden = word !== null && !card.dataset.badges.split(" ").includes(word);
  for (const section of all("section")) {
    section.hidden = word !== null && all("article", section).every((card) => card.hidden);
    for (const link of all(`nav a[href="#${section.id}"]`)) link.hidden = section.hidden;
  }
  notice.hidden = word === null;
  notice.firstChild.textContent = `Showing ${cards.filter((card) => !card.hidden).length} of ${cards.length}: ${word}.`;
}

function reveal(hash) {
  const card = document.getElementById(hash.slice(1));
  if (!card?.matches("article")) return;
  if (card.hidden) filter(null);
  for (const details of all("details:not(details details)", card)) details.open = true;
}

for (const button of buttons) {
  button.onclick = () => filter(button.getAttribute("aria-pressed") === "true" ? null : button.dataset.filter);
}
if (notice) notice.lastChild.onclick = () => filter(null);
for (const link of all("main a")) link.onclick = () => reveal(link.hash);
reveal(location.hash);

// Paper cannot be unfolded, so a print shows all the evidence.
let folded = [];
addEventListener("beforeprint", () => {
  folded = all("details:not([open])");
  for (const details of folded) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of folded) details.open = false;
});
