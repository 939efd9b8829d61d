// What the pages for watching and for rating share.
"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const video = document.querySelector("video");

// Text only ever goes in as text nodes, so markup in a subtitle shows as typed.
function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

function button(label, onclick, className = "") {
  return Object.assign(make("button", className, label), { onclick, type: "button" });
}

function say(message) {
  Object.assign(byId("alert"), { textContent: message, hidden: !message });
}

const padded = (number, digits = 2) => String(number).padStart(digits, "0");

function clock(seconds) {
  const whole = Math.max(0, Math.floor(seconds));
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  return `${hours ? `${hours}:${padded(minutes)}` : minutes}:${padded(whole % 60)}`;
}

function fact(time, words, className = "") {
  return make("li", className, make("time", "", time === null ? "" : clock(time)), make("span", "", words));
}

// The place of the last row that has started by this time, or -1.
function lastAt(rows, time) {
  let [low, high] = [0, rows.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (rows[middle][0] <= time + 0.01) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

function showStill(stills, time) {
  const [, link] = stills[Math.max(0, lastAt(stills, time))] ?? [];
  if (link && byId("still").getAttribute("src") !== link) byId("still").src = link;
}

// Each value has its own key, so that two tabs do not undo each other.
const shelf = {
  key: (path) => `lpc:${JSON.stringify([data.review, ...path])}`,
  get: (path) => JSON.parse(localStorage.getItem(shelf.key(path))),
  remove: (path) => localStorage.removeItem(shelf.key(path)),
  set(path, value) {
    try {
      localStorage.setItem(shelf.key(path), JSON.stringify(value));
      return true;
    } catch {
      say("This browser has no room to keep that. Export your work now.");
      return false;
    }
  },
  under(path) {
    const prefix = `${shelf.key(path).slice(0, -1)},`;
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix));
    return keys.sort().map((key) => JSON.parse(localStorage.getItem(key)));
  },
};

function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(make("a", ""), { href, download: name }).click();
}

// A plain server such as Python's sends no part of a file, so its video cannot seek. A copy can.
function whenSeekable(then) {
  video.onerror = () => say("The video cannot be loaded. If its link has expired, ask for a new one.");
  video.onloadedmetadata = async () => {
    const link = video.src;
    if (!link.startsWith("http") || (video.seekable.length && video.seekable.end(0) > 0)) return then();
    say("This server cannot send part of a video, so all of it is being loaded.");
    try {
      const copy = await (await fetch(link)).blob();
      if (video.src === link) video.src = URL.createObjectURL(copy);
      say("");
    } catch {
      say("This server cannot send part of a video, so seeking fails. Open the page as a file instead.");
    }
  };
  if (video.readyState) video.onloadedmetadata();
}

const isTyping = (event) => event.target.matches("input:not([type=range]), textarea");
