// A prompt and its answers. The server decides what may be offered; this file measures what has been in view.
"use strict";

const MOVED_MS = 400; // a click this soon after the list has moved was aimed at something else
const progress = new WeakMap(); // how far down each node has been in view without a gap, and at which size

// Controls and the marks that reorder text would hide what is asked.
const visible = (text) => text.replace(/[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, "\ufffd");

// Note how much of the node is in view now, and return whether all of it has been.
function hasBeenInView(node) {
  const box = node.getBoundingClientRect(), size = `${Math.round(box.width)}x${Math.round(box.height)}`;
  const pane = node.closest("nav, #prompt, dialog"), frame = pane.getBoundingClientRect();
  if (progress.get(node)?.size !== size) progress.set(node, { size, upTo: 0 });
  let top = Math.max(frame.top, 0), bottom = Math.min(frame.bottom, innerHeight);
  if (pane.id === "prompt") bottom = Math.min(bottom, pane.querySelector(".why:not(:empty)")?.getBoundingClientRect().top ?? bottom);
  const notice = byId("notice").getBoundingClientRect(), seen = progress.get(node);
  if (notice.height && notice.left < box.right && !pane.open) top = Math.max(top, notice.bottom);
  const isCovered = document.hidden || (byId("confirm").open && !pane.open) || box.right > innerWidth + 1 || box.left < -1;
  if (!isCovered && top - box.top <= seen.upTo + 1) seen.upTo = Math.max(seen.upTo, bottom - box.top);
  return box.height > 0 && seen.upTo >= box.height - 1;
}

function updatePrompts() {
  for (const node of document.querySelectorAll(".asked")) node.update();
}

function promptText(session, isFull) {
  const { id, question, context } = session.prompt, parts = isFull && approvals.get(id)?.runs;
  const shownContext = isFull || offers[session.id].fits_card ? visible(context) : "…";
  return make("div", {}, make("p", { className: "question" }, visible(question)),
    parts ? make("pre", {}, ...runs(parts.map(([text, look]) => [visible(text), look]))) : context && make("pre", {}, shownContext));
}

// Return the prompt's view: in full beside its session, or else for its card in the list.
function promptView(session, isFull) {
  const { id, options, secret, multiple, selected: ticked, form } = session.prompt;
  const { order, card, full } = offers[session.id], [before, after] = isFull ? full : card;
  const text = promptText(session, isFull), why = make("p", { className: "why" }, before.reason), labels = new Map(), born = performance.now();
  const extra = make("input", { ariaLabel: "Text to go with it", placeholder: "Text to go with the answer (optional)", autocomplete: "off" });
  const answer = (choices) => {
    if (performance.now() - movedAt < MOVED_MS) return notify("That has only just moved; look again.");
    const labels_shown = [...options.keys()].filter((index) => labels.has(index) && hasBeenInView(labels.get(index)));
    act("answer", session, { prompt: id, choices, text: extra.value, text_shown: hasBeenInView(text), labels_shown });
  };
  const controls = [], buttons = new Map(), isForm = form || multiple;
  const button = (label, onclick) => make("button", { type: "button", onclick }, label);
  let submit;
  if (multiple && isFull) {
    const boxes = options.map((label) => make("input", { type: "checkbox", checked: ticked.includes(label) }));
    options.forEach((label, index) => labels.set(index, make("label", { className: "tick" }, boxes[index], visible(label))));
    submit = button("Submit", () => answer(options.filter((_, index) => boxes[index].checked)));
    controls.push(...labels.values(), make("div", { className: "answers" }, extra, submit));
  } else if (isFull || !isForm) {
    for (const index of order) buttons.set(index, button(visible(options[index]), () => answer([options[index]])));
    for (const [index, node] of buttons) labels.set(index, node);
    if (order.length) controls.push(make("div", { className: "answers" }, ...buttons.values()));
    else options.forEach((label, index) => controls.push(labels.set(index, make("div", {}, visible(label))).get(index)));
    if (options.length && isFull) controls.push(make("div", { className: "answers" }, extra));
    if (!order.length || form) {
      const placeholder = !options.length ? "" : order.length ? "Another option's label" : "An option's label";
      const field = make("input", { type: secret ? "password" : "text", ariaLabel: "Answer", placeholder, autocomplete: "off" });
      const onsubmit = (event) => { event.preventDefault(); answer([field.value]); field.value = ""; };
      controls.push(make("form", { className: "answers", onsubmit }, field, make("button", {}, "Answer")));
    }
  }
  const view = make("div", { className: "asked" }, text, ...controls, why);
  if (!isFull && after.reason) view.append(button("Open", () => select(session.id)));
  view.update = () => {
    const offer = hasBeenInView(text) ? after : before, isFresh = performance.now() - born < unreadMs;
    labels.forEach(hasBeenInView);
    for (const [index, node] of buttons) node.disabled = isFresh || !offer.options.includes(index);
    if (submit) submit.disabled = isFresh || Boolean(offer.reason);
    const fix = offer.is_final ? `to approve it, run: golemctl attach ${session.name}` : after.reason ? "open it to answer." : "scroll through it.";
    why.textContent = offer.reason && `${offer.reason}; ${fix}`;
  };
  setTimeout(updatePrompts, unreadMs + 10);
  return view;
}

for (const type of ["scroll", "resize", "visibilitychange"]) addEventListener(type, updatePrompts, true);
