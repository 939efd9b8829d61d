// The clock that the page follows: the video's, or a timer where there is no video.
const player = video ?? {
  currentTime: 0,
  paused: true,
  play() { this.paused = false; },
  pause() { this.paused = true; },
};
const followers = [];
const placeKey = shelf.key(["place", data.key]);
let [ticked, shown, seeks, isReady] = [performance.now(), null, 0, false];

function seek(time) {
  player.currentTime = Math.max(0, time) + 0.001; // a rounded time can be just before its frame
  shown = null;
  seeks += 1;
}

function toggle() {
  if (player.paused) player.play()?.catch(() => {}); // a pause that comes first rejects the promise
  else player.pause();
}

function seeking(item, time) {
  item.tabIndex = 0;
  item.onclick = () => seek(time);
  item.onkeydown = (event) => event.key === "Enter" && seek(time);
  return item;
}

// Keeps a list at the playhead. Once a reader scrolls it, it stays put until the next seek.
function follower(list) {
  let [centred, left, leftAtSeek, expected] = [null, false, 0, 0];
  for (const name of ["wheel", "touchmove"]) list.addEventListener(name, leave, { passive: true });
  list.addEventListener("scroll", () => performance.now() > expected && leave());
  function leave() {
    [left, leftAtSeek, centred] = [true, seeks, null];
  }
  return (item) => {
    left &&= leftAtSeek === seeks;
    if (left || !item || item === centred) return;
    centred = item;
    // Twice, since the first brings its block into view and so changes the heights.
    const centre = () => {
      const above = item.getBoundingClientRect().top - list.getBoundingClientRect().top;
      expected = performance.now() + 150;
      if (item === centred) list.scrollTop += above - list.clientHeight / 3;
    };
    centre();
    setTimeout(centre, 60);
  };
}

setInterval(() => {
  const elapsed = (performance.now() - ticked) / 1000;
  ticked = performance.now();
  if (!video && !player.paused) {
    player.currentTime = Math.min(data.duration, player.currentTime + elapsed);
    player.paused = player.currentTime === data.duration;
  }
  byId("play").textContent = player.paused ? "Play" : "Pause";
  if (shown === player.currentTime) return;
  shown = player.currentTime;
  for (const follow of followers) follow(shown);
}, 50);

function resume() {
  seek(Number(sessionStorage.getItem(placeKey) ?? data.match?.start ?? 0));
  isReady = true;
}

addEventListener("pagehide", () => isReady && sessionStorage.setItem(placeKey, player.currentTime));
if (video) whenSeekable(resume);
else resume();
video?.addEventListener("seeking", () => (seeks += 1));
byId("play").onclick = toggle;
byId("scrub").max = data.duration;
byId("scrub").oninput = (event) => seek(Number(event.target.value));
followers.push((time) => {
  byId("scrub").value = time;
  byId("clock").textContent = `${clock(time)} / ${clock(data.duration)}`;
  showStill(data.stills, time);
});
document.addEventListener("keydown", (event) => {
  // Space presses a button. A line that has been chosen has nothing more to do, so it plays.
  const isTaken = isTyping(event) || event.target.matches("video, button:not(.line.now)");
  if (event.key !== " " || isTaken) return;
  event.preventDefault();
  if (!event.repeat) toggle();
});
