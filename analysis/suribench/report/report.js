"use strict";

const viewsByFigure = JSON.parse(document.getElementById("figure-data").textContent);

for (const figure of document.querySelectorAll("figure[data-figure]")) {
  const id = figure.dataset.figure;
  const plot = figure.querySelector(".plot");
  const choice = figure.querySelector("select");

  const draw = () => {
    // Plotly writes into what it is given.
    const { data, layout } = structuredClone(viewsByFigure[id][choice.value]);
    plot.style.height = `${layout.height}px`;
    return Plotly.newPlot(plot, data, layout, { displayModeBar: false, responsive: true });
  };
  const save = () =>
    Plotly.downloadImage(plot, { format: "svg", filename: id, width: plot.clientWidth, height: plot.clientHeight });

  choice.addEventListener("change", draw);
  figure.querySelector("button").addEventListener("click", save);
  draw();
}

for (const button of document.querySelectorAll("button.unfold")) {
  button.addEventListener("click", () => {
    button.closest("tbody").nextElementSibling.hidden = false;
    button.closest("tr").remove();
  });
}
