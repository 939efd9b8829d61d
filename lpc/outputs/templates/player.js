// The clock that the page follows: the video's, or a timer where there is no video.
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

function clock(seconds) {
  const whole = Math.max(0, Math.floor(seconds));
  const two = (number) => String(number).padStart(2, "0");
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}`;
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

const player = video ?? {
  currentTime: 0,
  paused: true,
  play() { this.paused = false; },
  pause() { this.paused = true; },
};
const followers = [];
let stopAt = Infinity;

function seek(time, until = Infinity) {
  player.currentTime = Math.max(0, time) + 0.001; // a rounded time can be just before its frame
  stopAt = until;
}

function play() {
  player.play()?.catch(() => {}); // a pause that comes first rejects the promise
}

function toggle() {
  if (player.paused) play();
  else player.pause();
}

let [ticked, shown] = [performance.now(), null];
setInterval(() => {
  const elapsed = (performance.now() - ticked) / 1000;
  ticked = performance.now();
  if (!video && !player.paused) player.currentTime += elapsed;
  if (player.currentTime >= Math.min(stopAt, video ? Infinity : data.duration)) {
    player.pause();
    stopAt = Infinity;
  }
  byId("play").textContent = player.paused ? "Play" : "Pause";
  if (shown === player.currentTime) return;
  shown = player.currentTime;
  for (const follow of followers) follow(shown);
}, 50);

byId("play").onclick = toggle;
byId("scrub").max = data.duration;
byId("scrub").oninput = (event) => seek(Number(event.target.value));
followers.push((time) => {
  byId("scrub").value = time;
  byId("clock").textContent = `${clock(time)} / ${clock(data.duration)}`;
  const still = data.stills[Math.max(0, lastAt(data.stills, time))];
  if (still && byId("still").src !== still[1]) byId("still").src = still[1];
});
document.addEventListener("keydown", (event) => {
  if (event.key !== " " || event.target.matches("#rater, video")) return;
  event.preventDefault();
  toggle();
});
