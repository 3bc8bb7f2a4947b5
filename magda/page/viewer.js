/** The film and an earlier one: zoom, pan, windowing, the analysed region, the outlines and a heat map. */
const viewer = (() => {
  let views = [], shown = null, finding = null, earlier = null;
  let zoom = 1, x = 0, y = 0;
  const pointers = new Map();
  const originals = new Map(); // each canvas's pixels before windowing

  function move(factor = 1, dx = 0, dy = 0) {
    const next = Math.min(16, Math.max(1, zoom * factor));
    [x, y, zoom] = [(x * next) / zoom + dx, (y * next) / zoom + dy, next];
    if (zoom === 1) x = y = 0; // A finger on the whole film scrolls the page instead.
    $("stage").classList.toggle("zoomed", zoom > 1);
    $("sheet").style.transform = $("earlier-picture").style.transform = `translate(${x}px, ${y}px) scale(${zoom})`;
  }

  function paint() {
    const [level, width] = [$("level").valueAsNumber, $("width").valueAsNumber];
    const shades = Uint8ClampedArray.from({ length: 256 }, (_, value) => ((value - level) / width + 0.5) * 256);
    for (const [canvas, original] of originals) {
      const pixels = original.data.map((value, index) => (index % 4 === 3 ? 255 : shades[value]));
      canvas.getContext("2d").putImageData(new ImageData(pixels, original.width), 0, 0);
    }
  }

  async function decoded(preview) {
    const image = element("img", { src: preview });
    await image.decode();
    return image;
  }

  function draw(canvas, image) {
    const context = Object.assign(canvas, { width: image.width, height: image.height }).getContext("2d");
    context.drawImage(image, 0, 0);
    originals.set(canvas, context.getImageData(0, 0, image.width, image.height));
  }

  function reset() {
    [zoom, x, y, $("level").value, $("width").value] = [1, 0, 0, 128, 256];
    move();
    paint();
  }

  const isEvidence = (chosen) => chosen?.state === "present" && chosen.counted;

  function drawHeat() {
    const map = $("show-heat").checked && finding?.view === shown?.number && finding?.heat_map;
    const peak = map && finding.location?.side && finding.location; // A ring always shows a side.
    $("heat").hidden = !map;
    $("peak").hidden = !peak;
    const about = shown?.region ? "Only what lies inside the dashed line was analysed." : `Set aside: ${shown?.objection}.`;
    const meaning = isEvidence(finding) ? "" : ` ${finding?.state_text}; the map shows only where the tool responded most.`;
    const doubt = peak ? "" : " Do not rely on it for the place.";
    $("caption").textContent = !shown ? "" : map ? `Heat map: ${finding.name}.${meaning}${doubt} ${about}` : about;
    if (!map) return;
    const colour = isEvidence(finding) ? [255, 176, 0] : [90, 160, 230];
    const pixels = Uint8ClampedArray.from(map.flat().flatMap((value) => [...colour, (value - 150) * 1.05]));
    Object.assign($("heat"), { width: map[0].length, height: map.length });
    $("heat").getContext("2d").putImageData(new ImageData(pixels, map[0].length), 0, 0);
    if (peak) Object.assign($("peak").style, { left: percent(peak.x), top: percent(peak.y) });
  }

  function drawOutlines() {
    for (const polygon of $("outlines").children) {
      const corners = ($("show-outlines").checked && shown?.outlines?.[polygon.id]) || [];
      polygon.setAttribute("points", corners.join(" "));
    }
  }

  async function showView(view) {
    shown = view;
    for (const [row, choice] of [...$("views").children].entries()) choice.ariaPressed = String(views[row] === view);
    $("films").style.setProperty("--aspect", view.width / view.height);
    $("region").hidden = !view.region;
    if (view.region) {
      const { left, top, right, bottom } = view.region;
      $("region").style.inset = [top, 1 - right, 1 - bottom, left].map(percent).join(" ");
    }
    drawHeat();
    drawOutlines();
    const image = await decoded(view.preview);
    if (shown !== view) return;
    draw($("picture"), image);
    $("sheet").hidden = false;
    reset();
  }

  async function showEarlier(film) {
    earlier = film;
    const image = await decoded(film.preview);
    if (earlier !== film) return;
    draw($("earlier-picture"), image);
    paint();
    const date = film.study?.time ? statedTime(film.study.time) : "date unknown";
    fill($("earlier-caption"), `Earlier, ${date}`, film.patient?.name && [": ", patientName(film)]);
    $("earlier").hidden = $("this-caption").hidden = false;
  }

  const spread = () => {
    const [one, other] = pointers.values();
    return other ? Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY) : 1;
  };
  $("stage").onpointerdown = (event) => {
    pointers.set(event.pointerId, event);
    $("stage").setPointerCapture(event.pointerId);
  };
  $("stage").onpointermove = (event) => {
    const last = pointers.get(event.pointerId), before = spread();
    if (!last) return;
    pointers.set(event.pointerId, event);
    move(spread() / before, (event.clientX - last.clientX) / pointers.size, (event.clientY - last.clientY) / pointers.size);
  };
  $("stage").onpointerup = $("stage").onpointercancel = (event) => pointers.delete(event.pointerId);
  $("stage").onwheel = (event) => {
    event.preventDefault();
    move(event.deltaY < 0 ? 1.15 : 1 / 1.15);
  };
  $("stage").onkeydown = (event) => {
    const steps = {
      "+": [1.25], "=": [1.25], "-": [0.8],
      ArrowLeft: [1, 40, 0], ArrowRight: [1, -40, 0], ArrowUp: [1, 0, 40], ArrowDown: [1, 0, -40],
    };
    if (event.ctrlKey || event.metaKey || !(event.key in steps || event.key === "0")) return;
    event.preventDefault();
    event.key === "0" ? reset() : move(...steps[event.key]);
  };
  $("zoom-in").onclick = () => move(1.25);
  $("zoom-out").onclick = () => move(0.8);
  $("reset").onclick = reset;
  $("level").oninput = $("width").oninput = paint;
  $("show-heat").onchange = drawHeat;
  $("show-outlines").onchange = drawOutlines;

  return {
    showEarlier,
    load(newViews) {
      [views, shown, finding, earlier] = [newViews, null, null, null];
      originals.clear();
      $("sheet").hidden = $("earlier").hidden = $("this-caption").hidden = true;
      $("tools").hidden = !($("welcome").hidden = views.length > 0);
      fill($("views"), views.length > 1 && views.map((view) => button(`View ${view.number}`, () => showView(view))));
      views.length ? showView(views.find((view) => view.region) ?? views[0]) : drawHeat();
    },
    highlight(chosen) {
      finding = chosen;
      const view = views.find((each) => each.number === chosen?.view);
      view && view !== shown ? showView(view) : drawHeat();
    },
  };
})();
