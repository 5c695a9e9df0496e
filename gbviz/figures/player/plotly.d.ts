/** plotly.js, which the page loads before the player. */
declare const Plotly: any;
